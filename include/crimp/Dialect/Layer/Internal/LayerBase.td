//===- LayerBase.td - The layer dialect and its attributes -*- tablegen -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_LAYERBASE_TD
#define CRIMP_DIALECT_LAYER_INTERNAL_LAYERBASE_TD

include "crimp/Dialect/Crimp/IR/CrimpInterfaces.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Layer_Dialect : Dialect {
  let name = "layer";
  let cppNamespace = "::crimp::layer";
  let summary = "What a model computes, on its way to plain C";
  let description = [{
    A model is one `func.func` of these ops, most of which have a kernel in C.
    Quantization is spelled out in integers, so nothing here knows the format
    that the model came in. A scale is a `multiplier` and a `shift`, and stands
    for `multiplier * 2^(shift - 31)`, rounded twice as TFLM does. An image is
    batch x height x width x channels. An op's location holds its name.

    An int8 layer has a `range`. Any other has `limits`, the least and the most
    that a result may be, and its integers have no zero point.

    | Attribute | On | Holds |
    |---|---|---|
    | `layer.port` | An argument or a result | Its `name`, `scale` and `zero_point`, where it has them |
    | `layer.stage` | An op | A number. Neighbours with the same one take turns, row by row. |
    | `layer.offset`, `layer.scratch` | An op | Where its result and its scratch lie in the arena |
    | `layer.binds_weights` | The function | That the state starts with the address of a weights file |
    | `layer.input_offsets`, `layer.arena_bytes` | The function | Where its arguments lie, and the arena's size |
  }];
  let dependentDialects = ["::crimp::CrimpDialect"];
  let useDefaultAttributePrinterParser = 1;
}

class Layer_Attr<string name, string attrMnemonic>
    : AttrDef<Layer_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

def Layer_AxisAttr : Layer_Attr<"Axis", "axis"> {
  let summary = "How a window slides along one axis";
  let description = [{
    Output position `p` reads the input at `p * stride - padding + k * dilation`
    for each `k` below `size`. Positions outside the input are left out.
  }];
  let parameters = (ins
    DefaultValuedParameter<"int64_t", "1", "The number of taps">:$size,
    DefaultValuedParameter<"int64_t", "1", "From one window to the next">:$stride,
    DefaultValuedParameter<"int64_t", "1", "From one tap to the next">:$dilation,
    DefaultValuedParameter<"int64_t", "0", "Before the input's start">:$padding);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static AxisAttr getPoint(::mlir::MLIRContext *context) {
      return get(context, 1, 1, 1, 0);
    }
    /// From the first tap to the last, inclusive.
    int64_t getSpan() const { return ((getSize() - 1) * getDilation()) + 1; }
    /// Whether any of `outputs` windows reaches outside an input of `inputs`.
    bool pads(int64_t inputs, int64_t outputs) const {
      return getPadding() > 0 ||
             ((outputs - 1) * getStride()) + getSpan() > inputs;
    }
  }];
}

def Layer_RangeAttr : Layer_Attr<"Range", "range"> {
  let summary = "The zero points of an int8 layer, and the limits of its result";
  let description = [{
    A fused activation is just a narrower range.
  }];
  let parameters = (ins
    DefaultValuedParameter<"int64_t", "0", "Taken off each input">:$input_zero,
    DefaultValuedParameter<"int64_t", "0", "Added to each result">:$output_zero,
    DefaultValuedParameter<"int64_t", "-128", "The lowest result">:$min,
    DefaultValuedParameter<"int64_t", "127", "The highest result">:$max);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    bool isFull() const { return getMin() == -128 && getMax() == 127; }
    /// Adds the output's zero point to `value`, and limits the sum.
    int8_t finish(int64_t value) const {
      return int8_t(std::clamp(value + getOutputZero(), getMin(), getMax()));
    }
  }];
}

def Layer_BlockAttr : Layer_Attr<"Block", "block"> {
  let summary = "The elements that a copy takes from one input";
  let description = [{
    For each index below `sizes`, the input's element at `from` plus the index
    times `from_strides` goes to the result, at the place that `to` and
    `to_strides` give alike. All count elements in row-major order. A stride of
    the input may be negative or 0.
  }];
  let parameters = (ins
    AttrParameter<"::mlir::DenseI64ArrayAttr", "The extent">:$sizes,
    DefaultValuedParameter<"int64_t", "0", "The first element read">:$from,
    AttrParameter<"::mlir::DenseI64ArrayAttr", "In the input">:$from_strides,
    DefaultValuedParameter<"int64_t", "0", "The first element written">:$to,
    AttrParameter<"::mlir::DenseI64ArrayAttr", "In the result">:$to_strides);
  let builders = [
    AttrBuilder<(ins "::llvm::ArrayRef<int64_t>":$sizes, "int64_t":$from,
                     "::llvm::ArrayRef<int64_t>":$fromStrides, "int64_t":$to,
                     "::llvm::ArrayRef<int64_t>":$toStrides), [{
      return $_get($_ctxt, ::mlir::DenseI64ArrayAttr::get($_ctxt, sizes), from,
                   ::mlir::DenseI64ArrayAttr::get($_ctxt, fromStrides), to,
                   ::mlir::DenseI64ArrayAttr::get($_ctxt, toStrides));
    }]>,
  ];
}

def Layer_BinaryKind : I32EnumAttr<"BinaryKind", "what a binary layer computes", [
    I32EnumAttrCase<"Add", 0, "add">,
    I32EnumAttrCase<"AddLinear", 1, "add_linear">,
    I32EnumAttrCase<"Multiply", 2, "multiply">,
    I32EnumAttrCase<"Prelu", 3, "prelu">,
    I32EnumAttrCase<"Maximum", 4, "maximum">,
    I32EnumAttrCase<"Minimum", 5, "minimum">,
    I32EnumAttrCase<"Subtract", 6, "subtract">,
    I32EnumAttrCase<"Divide", 7, "divide">,
    I32EnumAttrCase<"Modulo", 8, "modulo">,
    I32EnumAttrCase<"SquaredDifference", 9, "squared_difference">,
    I32EnumAttrCase<"Equal", 10, "equal">,
    I32EnumAttrCase<"NotEqual", 11, "not_equal">,
    I32EnumAttrCase<"Less", 12, "less">,
    I32EnumAttrCase<"LessEqual", 13, "less_equal">]> {
  let cppNamespace = "::crimp::layer";
}

def Layer_UnaryKind : I32EnumAttr<"UnaryKind", "what a unary layer computes", [
    I32EnumAttrCase<"Logistic", 0, "logistic">,
    I32EnumAttrCase<"Tanh", 1, "tanh">,
    I32EnumAttrCase<"Elu", 2, "elu">,
    I32EnumAttrCase<"Exp", 3, "exp">,
    I32EnumAttrCase<"Log", 4, "log">,
    I32EnumAttrCase<"Sqrt", 5, "sqrt">,
    I32EnumAttrCase<"Rsqrt", 6, "rsqrt">,
    I32EnumAttrCase<"Sin", 7, "sin">,
    I32EnumAttrCase<"Cos", 8, "cos">,
    I32EnumAttrCase<"Floor", 9, "floor">,
    I32EnumAttrCase<"Ceil", 10, "ceil">,
    I32EnumAttrCase<"Round", 11, "round">,
    I32EnumAttrCase<"HardSwish", 12, "hard_swish">,
    I32EnumAttrCase<"Erf", 13, "erf">]> {
  let cppNamespace = "::crimp::layer";
}

def Layer_ReduceKind : I32EnumAttr<"ReduceKind", "what is found along an axis", [
    I32EnumAttrCase<"Sum", 0, "sum">,
    I32EnumAttrCase<"Mean", 1, "mean">,
    I32EnumAttrCase<"Largest", 2, "largest">,
    I32EnumAttrCase<"Smallest", 3, "smallest">,
    I32EnumAttrCase<"PlaceOfLargest", 4, "place_of_largest">,
    I32EnumAttrCase<"PlaceOfSmallest", 5, "place_of_smallest">]> {
  let cppNamespace = "::crimp::layer";
}

// kernels/crimp_wide_kernels.h describes each.
def Layer_FloatForm : I32EnumAttr<"FloatForm", "how a float is coded", [
    I32EnumAttrCase<"Bytes", 0, "bytes">,
    I32EnumAttrCase<"Table", 1, "table">,
    I32EnumAttrCase<"Half", 2, "half">,
    I32EnumAttrCase<"Single", 3, "single">]> {
  let cppNamespace = "::crimp::layer";
}

// kernels/crimp_kernels.h describes each.
def Layer_WeightOrder : I32EnumAttr<"WeightOrder", "how weights are arranged", [
    I32EnumAttrCase<"Natural", 0, "natural">,
    I32EnumAttrCase<"Dsp", 1, "dsp">,
    I32EnumAttrCase<"Fused", 2, "fused">]> {
  let cppNamespace = "::crimp::layer";
}

def Layer_Bytes : StaticShapeTensorOf<[I8]>;
def Layer_Numbers : StaticShapeTensorOf<[I8, I16, F32]>;
def Layer_Elements : StaticShapeTensorOf<[I1, I8, UI8, I16, I32, F32]>;
def Layer_Indices : StaticShapeTensorOf<[I32]>;
def Layer_Condition : StaticShapeTensorOf<[I1]>;

class Layer_ImageOf<Type tensor, string summary>
    : Type<And<[tensor.predicate, HasAnyRankOfPred<[4]>]>, summary,
           "::mlir::RankedTensorType">;
def Layer_Image : Layer_ImageOf<Layer_Bytes, "an int8 image">;
def Layer_WideImage : Layer_ImageOf<StaticShapeTensorOf<[I16, F32]>,
                                    "an int16 or float image">;
def Layer_AnyImage : Layer_ImageOf<Layer_Elements, "an image">;

def Layer_Limits : ConfinedAttr<DenseF32ArrayAttr, [DenseArrayCount<2>]>;
def Layer_Count : ConfinedAttr<I64Attr, [IntPositive]>;

// An op that changes a state, or may end the run.
class Layer_EffectfulOp<string mnemonic, list<Trait> traits = []>
    : Op<Layer_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

class Layer_Op<string mnemonic, list<Trait> traits = []>
    : Layer_EffectfulOp<mnemonic, traits # [Pure]>;

#endif // CRIMP_DIALECT_LAYER_INTERNAL_LAYERBASE_TD
