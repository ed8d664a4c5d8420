//===- WeightedOps.td - Layers whose weights may be coded --*- tablegen -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_WEIGHTEDOPS_TD
#define CRIMP_DIALECT_LAYER_INTERNAL_WEIGHTEDOPS_TD

include "crimp/Dialect/Layer/Internal/LayerBase.td"

def Layer_WeightedOpInterface : OpInterface<"WeightedOpInterface"> {
  let cppNamespace = "::crimp::layer";
  let description = [{
    A layer that may decode its own `weights`.
  }];
  let methods = [
    InterfaceMethod<"", "::mlir::OpOperand &", "getWeightsMutable">,
    InterfaceMethod<"", "::mlir::MutableOperandRange", "getTablesMutable">,
    InterfaceMethod<"", "std::optional<::llvm::StringRef>", "getKernel">,
    InterfaceMethod<"", "void", "setKernel",
                    (ins "std::optional<::llvm::StringRef>":$name)>,
    InterfaceMethod<"", "std::optional<uint64_t>", "getTile">,
    InterfaceMethod<"", "void", "setTile", (ins "std::optional<uint64_t>":$tile)>,
  ];
  let extraClassDeclaration = [{
    ::mlir::Value getWeights() { return getWeightsMutable().get(); }
  }];
}

class Layer_WeightedOp<string mnemonic, list<Trait> traits = []>
    : Layer_Op<mnemonic, traits # [
        Layer_WeightedOpInterface,
        DeclareOpInterfaceMethods<Crimp_ConsumerOpInterface>]> {
  let extraClassDefinition = [{
    std::optional<std::string>
    $cppClass::whyNotDecodable(::mlir::OpOperand &operand, ::crimp::TargetAttr) {
      if (&operand == &getWeightsMutable())
        return std::nullopt;
      return "only a layer's weights are decoded";
    }
  }];
}

def Layer_Convolution {
  code declarations = [{
    int64_t getChannels() { return getType().getDimSize(3); }
    /// The weights of one output channel.
    int64_t getDepth() {
      return getY().getSize() * getX().getSize() *
             (getInput().getType().getDimSize(3) / int64_t(getGroups()));
    }
    bool pads() {
      ::mlir::RankedTensorType in = getInput().getType();
      return getY().pads(in.getDimSize(1), getType().getDimSize(1)) ||
             getX().pads(in.getDimSize(2), getType().getDimSize(2));
    }
    bool isDense() {
      return getGroups() == 1 && getType().getNumElements() == getChannels() &&
             getInput().getType().getNumElements() == getDepth() &&
             getY().getSize() * getX().getSize() == 1 && !pads();
    }
    bool isDepthwise() {
      return getGroups() > 1 && int64_t(getGroups()) == getChannels() &&
             getInput().getType().getDimSize(3) == getChannels();
    }
  }];
}

def Layer_ConvOp : Layer_WeightedOp<"conv"> {
  let summary = "A convolution, which includes depthwise and dense layers";
  let description = [{
    Sums `(input - input_zero) * weight` over each window, adds the `bias` and
    scales. `bias`, `multipliers` and `shifts` have an entry for each output
    channel. The weights are outputs x height x width x inputs of one group. A
    depthwise layer has a group for each channel, and a dense one has one pixel.

    `layer-plan` chooses the `kernel`, and how many channels make a `tile`.
    `layer-lay-out-weights` then gives the weights that kernel's `order`, as a
    matrix. After `layer-fuse-decodes` they are a stream, with its `tables`.

    ```mlir
    %y = layer.conv %x, %w y <size = 3, padding = 1> x <size = 3, padding = 1>
           range <input_zero = -128, output_zero = -128>
           {bias = array<i32: 7>, multipliers = array<i32: 1073741824>,
            shifts = array<i32: -8>}
           : (tensor<1x8x8x4xi8>, tensor<1x3x3x4xi8>) -> tensor<1x8x8x1xi8>
    ```
  }];
  let arguments = (ins
    Layer_Image:$input,
    AnyStaticShapeTensor:$weights,
    Optional<AnyStaticShapeTensor>:$tables,
    Layer_AxisAttr:$y,
    Layer_AxisAttr:$x,
    Layer_RangeAttr:$range,
    DenseI32ArrayAttr:$bias,
    DenseI32ArrayAttr:$multipliers,
    DenseI32ArrayAttr:$shifts,
    DefaultValuedAttr<Layer_Count, "1">:$groups,
    OptionalAttr<StrAttr>:$kernel,
    OptionalAttr<Layer_Count>:$tile,
    OptionalAttr<Layer_WeightOrder>:$order);
  let results = (outs Layer_Image:$result);
  let assemblyFormat = [{
    $input `,` $weights (`,` $tables^)? `y` $y `x` $x `range` $range attr-dict
    `:` functional-type(operands, results)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$input,
                   "::mlir::Value":$weights, "AxisAttr":$y, "AxisAttr":$x,
                   "RangeAttr":$range, "::llvm::ArrayRef<int32_t>":$bias,
                   "::llvm::ArrayRef<int32_t>":$multipliers,
                   "::llvm::ArrayRef<int32_t>":$shifts, "int64_t":$groups), [{
      build($_builder, $_state, type, input, weights, nullptr, y, x, range, bias,
            multipliers, shifts, groups, nullptr, nullptr, nullptr);
    }]>,
  ];
  let extraClassDeclaration = Layer_Convolution.declarations;
}

def Layer_WideConvOp : Layer_WeightedOp<"wide_conv", [AttrSizedOperandSegments]> {
  let summary = "A convolution of floats, or of int16";
  let description = [{
    It is shaped and planned as `layer.conv` is. For floats, the `bias` is of
    floats, and the weights are floats too, or int8 with `scales`. Once they are
    laid out in a `form`, they are one byte of each, and `rest` has the others.

    For int16, the weights are int8, and the `bias` is of int64. The sums have 64
    bits, and are rounded once by the upper half of the multiplier, unless they
    are `narrow_sums`.

    ```mlir
    %y = layer.wide_conv %x, %w y <> x <>
           {bias = array<f32: 0.5>, limits = array<f32: 0.0, 6.0>}
           : (tensor<1x8x8x4xf32>, tensor<1x1x1x4xf32>) -> tensor<1x8x8x1xf32>
    ```
  }];
  let arguments = (ins
    Layer_WideImage:$input,
    AnyStaticShapeTensor:$weights,
    Optional<AnyStaticShapeTensor>:$tables,
    Optional<AnyStaticShapeTensor>:$rest,
    Layer_AxisAttr:$y,
    Layer_AxisAttr:$x,
    Layer_Limits:$limits,
    AnyAttrOf<[DenseF32ArrayAttr, DenseI64ArrayAttr]>:$bias,
    OptionalAttr<DenseF32ArrayAttr>:$scales,
    OptionalAttr<DenseI32ArrayAttr>:$multipliers,
    OptionalAttr<DenseI32ArrayAttr>:$shifts,
    UnitAttr:$narrow_sums,
    DefaultValuedAttr<Layer_Count, "1">:$groups,
    OptionalAttr<StrAttr>:$kernel,
    OptionalAttr<Layer_Count>:$tile,
    OptionalAttr<Layer_FloatForm>:$form);
  let results = (outs Layer_WideImage:$result);
  let assemblyFormat = [{
    $input `,` $weights (`,` $tables^)? (`rest` $rest^)? `y` $y `x` $x attr-dict
    `:` functional-type(operands, results)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$input,
                   "::mlir::Value":$weights, "AxisAttr":$y, "AxisAttr":$x,
                   "::llvm::ArrayRef<float>":$limits, "::mlir::Attribute":$bias,
                   "int64_t":$groups), [{
      build($_builder, $_state, type, input, weights, nullptr, nullptr, y, x,
            limits, bias, nullptr, nullptr, nullptr, false, groups, nullptr,
            nullptr, nullptr);
    }]>,
  ];
  let extraClassDeclaration = Layer_Convolution.declarations;
}

def Layer_EmbeddingOp : Layer_WeightedOp<"embedding", [AttrSizedOperandSegments]> {
  let summary = "The rows of a constant table that indices name";
  let description = [{
    The table has `rows`, of bytes or floats. Only those asked for are decoded:
    a stream can be entered at every `tile`th. An index out of range ends the run.

    ```mlir
    %y = layer.embedding %indices, %table {rows = 1000}
           : (tensor<5xi32>, tensor<1000x16xf32>) -> tensor<5x16xf32>
    ```
  }];
  let arguments = (ins
    Layer_Indices:$indices,
    AnyStaticShapeTensor:$weights,
    Optional<AnyStaticShapeTensor>:$tables,
    Optional<AnyStaticShapeTensor>:$rest,
    Layer_Count:$rows,
    OptionalAttr<StrAttr>:$kernel,
    OptionalAttr<Layer_Count>:$tile,
    OptionalAttr<Layer_FloatForm>:$form);
  let results = (outs StaticShapeTensorOf<[I8, F32]>:$result);
  let assemblyFormat = [{
    $indices `,` $weights (`,` $tables^)? (`rest` $rest^)? attr-dict
    `:` functional-type(operands, results)
  }];
}

#endif // CRIMP_DIALECT_LAYER_INTERNAL_WEIGHTEDOPS_TD
