//===- LayerOps.td - What a model computes, in integers ----*- tablegen -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_LAYEROPS_TD
#define CRIMP_DIALECT_LAYER_INTERNAL_LAYEROPS_TD

include "crimp/Dialect/Crimp/IR/CrimpInterfaces.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Layer_Dialect : Dialect {
  let name = "layer";
  let cppNamespace = "::crimp::layer";
  let summary = "What a model computes, on its way to plain C";
  let description = [{
    A model is one `func.func` of these ops, each of which has a kernel in C.
    Quantization is spelled out in integers, so nothing here knows the format
    that the model came in. A scale is a `multiplier` and a `shift`, and stands
    for `multiplier * 2^(shift - 31)`, rounded twice as TFLM does. An image is
    batch x height x width x channels. An op's location holds its name.

    | Attribute | On | Holds |
    |---|---|---|
    | `layer.port` | An argument or a result | Its `name`, `scale` and `zero_point`, where it has them |
    | `layer.stage` | An op | A number. Neighbours with the same one take turns, row by row. |
    | `layer.offset`, `layer.scratch` | An op | Where its result and its scratch lie in the arena |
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
    I32EnumAttrCase<"Minimum", 5, "minimum">]> {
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
def Layer_Image : Type<And<[Layer_Bytes.predicate, HasAnyRankOfPred<[4]>]>,
                       "an int8 image", "::mlir::RankedTensorType">;

class Layer_Op<string mnemonic, list<Trait> traits = []>
    : Op<Layer_Dialect, mnemonic, traits # [Pure]> {
  let hasVerifier = 1;
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

def Layer_ConvOp : Layer_Op<"conv",
    [DeclareOpInterfaceMethods<Crimp_ConsumerOpInterface>]> {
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
    DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>, "1">:$groups,
    OptionalAttr<StrAttr>:$kernel,
    OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$tile,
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
  let extraClassDeclaration = [{
    int64_t getChannels() { return getType().getDimSize(3); }
    /// The weights of one output channel.
    int64_t getDepth() {
      return getY().getSize() * getX().getSize() *
             (getInput().getType().getDimSize(3) / int64_t(getGroups()));
    }
    bool pads();
    bool isDense();
    bool isDepthwise() {
      return getGroups() > 1 && int64_t(getGroups()) == getChannels() &&
             getInput().getType().getDimSize(3) == getChannels();
    }
  }];
}

def Layer_PoolOp : Layer_Op<"pool"> {
  let summary = "The largest value of each window, or the mean";
  let description = [{
    The `average` is of the taps inside the input, with halves rounded away
    from zero. Only the limits of `range` count.

    ```mlir
    %y = layer.pool average %x y <size = 2, stride = 2> x <size = 2, stride = 2>
           range <> : (tensor<1x8x8x4xi8>) -> tensor<1x4x4x4xi8>
    ```
  }];
  let arguments = (ins Layer_Image:$input, Layer_AxisAttr:$y, Layer_AxisAttr:$x,
                       Layer_RangeAttr:$range, UnitAttr:$average);
  let results = (outs Layer_Image:$result);
  let assemblyFormat = [{
    (`average` $average^)? $input `y` $y `x` $x `range` $range attr-dict
    `:` functional-type(operands, results)
  }];
}

def Layer_BinaryOp : Layer_Op<"binary"> {
  let summary = "A function of two elements, with NumPy's broadcasting";
  let description = [{
    With `x = a - input_zero`, `y = b - b_zero`, and three scales:

    | Kind | Before the output's zero point and limits |
    |---|---|
    | `add` | `x * 2^20` and `y * 2^20`, each by its scale; their sum by the third. A negative multiplier negates the scaled term. |
    | `multiply` | `x * y` by the first scale |
    | `prelu` | `x` by the first scale unless it is negative, and else `x * y` by the second |

    `maximum` and `minimum` compare the bytes as they are. `add_linear` is
    `(a * m0 + b * m1 + m2) >> 22` with the three multipliers, and then the limits.

    ```mlir
    %y = layer.binary multiply %a, %b range <output_zero = 3>
           {multipliers = array<i32: 1073741824, 0, 0>, shifts = array<i32: -6, 0, 0>}
           : (tensor<2x4xi8>, tensor<4xi8>) -> tensor<2x4xi8>
    ```
  }];
  let arguments = (ins
    Layer_BinaryKind:$kind,
    Layer_Bytes:$a,
    Layer_Bytes:$b,
    Layer_RangeAttr:$range,
    DefaultValuedAttr<SI32Attr, "0">:$b_zero,
    ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<3>]>:$multipliers,
    ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<3>]>:$shifts);
  let results = (outs Layer_Bytes:$result);
  let assemblyFormat = [{
    $kind $a `,` $b `range` $range attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    /// What the kernel computes for one pair.
    std::function<int8_t(int8_t, int8_t)> getFunction();
  }];
}

def Layer_LookupOp : Layer_Op<"lookup"> {
  let summary = "Any function of one byte";
  let description = [{
    The table's first entry is for the byte that is -128 as an int8. Input and
    result may each be `i8` or `ui8`.

    ```mlir
    %y = layer.lookup %x {table = array<i8: 0, 0, ...>} : (tensor<4xi8>) -> tensor<4xi8>
    ```
  }];
  let arguments = (ins StaticShapeTensorOf<[I8, UI8]>:$input,
    ConfinedAttr<DenseI8ArrayAttr, [DenseArrayCount<256>]>:$table);
  let results = (outs StaticShapeTensorOf<[I8, UI8]>:$result);
}

def Layer_ConvertOp : Layer_Op<"convert"> {
  let summary = "A change of element type";
  let description = [{
    From `f32`, it divides by `step`, rounds halves away from zero, adds
    `output_zero` and saturates. To `f32`, it takes `input_zero` off and
    multiplies by `step`. Between integers, it uses the scale instead.

    ```mlir
    %y = layer.convert %x {step = 0.5 : f32, output_zero = -128 : si32}
           : (tensor<4xf32>) -> tensor<4xi8>
    ```
  }];
  let arguments = (ins StaticShapeTensorOf<[I8, UI8, I16, I32, F32]>:$input,
    DefaultValuedAttr<SI32Attr, "0">:$input_zero,
    DefaultValuedAttr<SI32Attr, "0">:$output_zero,
    DefaultValuedAttr<F32Attr, "1.0f">:$step,
    DefaultValuedAttr<SI32Attr, "0">:$multiplier,
    DefaultValuedAttr<SI32Attr, "0">:$shift);
  let results = (outs StaticShapeTensorOf<[I8, UI8, I16, I32, F32]>:$result);
}

def Layer_SoftmaxOp : Layer_Op<"softmax"> {
  let summary = "Softmax along the last axis, or its logarithm";
  let description = [{
    `table` has the exponential of each distance below the largest input, with
    31 fraction bits. Beyond its end, the result is the lowest of its type. The
    `logarithm` has two scales: from a difference of inputs to 26 fraction bits,
    and back.

    ```mlir
    %y = layer.softmax %x {table = array<i32: 2147483647, 790015084>}
           : (tensor<1x10xi8>) -> tensor<1x10xi8>
    ```
  }];
  let arguments = (ins Layer_Bytes:$input, DenseI32ArrayAttr:$table,
    UnitAttr:$logarithm,
    OptionalAttr<ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<2>]>>:$multipliers,
    OptionalAttr<ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<2>]>>:$shifts);
  let results = (outs StaticShapeTensorOf<[I8, I16]>:$result);
}

def Layer_SumOp : Layer_Op<"sum"> {
  let summary = "Sums the middle of three axes, and scales that";
  let description = [{
    For a mean, the scale includes the division.

    ```mlir
    %y = layer.sum %x range <> {multiplier = 1073741824 : si32, shift = -5 : si32}
           : (tensor<1x64x8xi8>) -> tensor<1x8xi8>
    ```
  }];
  let arguments = (ins Layer_Bytes:$input, Layer_RangeAttr:$range,
                       SI32Attr:$multiplier, SI32Attr:$shift);
  let results = (outs Layer_Bytes:$result);
  let assemblyFormat = [{
    $input `range` $range attr-dict `:` functional-type(operands, results)
  }];
}

def Layer_CopyOp : Layer_Op<"copy"> {
  let summary = "Slices, transposes, pads, repeats or joins";
  let description = [{
    Sets every byte to `fill`, if there is one, and then copies a block from
    each input.

    ```mlir
    %y = layer.copy %x {fill = 0 : si32, blocks = [#layer.block<sizes = [4],
             from_strides = [1], to = 2, to_strides = [1]>]}
           : (tensor<4xi8>) -> tensor<8xi8>
    ```
  }];
  let arguments = (ins Variadic<AnyStaticShapeTensor>:$inputs,
    TypedArrayAttrBase<Layer_BlockAttr, "blocks">:$blocks,
    OptionalAttr<SI32Attr>:$fill);
  let results = (outs AnyStaticShapeTensor:$result);
}

def Layer_ResizeOp : Layer_Op<"resize"> {
  let summary = "Resizes an image";
  let description = [{
    `sources` has an entry for each row of the result, and then for each column.
    That is the index in the input. With `bilinear` it is two indices, and the
    weight of the second out of 1024.

    ```mlir
    %y = layer.resize %x {sources = array<i32: 0, 0, 0, 0>}
           : (tensor<1x1x1x4xi8>) -> tensor<1x2x2x4xi8>
    ```
  }];
  let arguments = (ins Layer_Image:$input, DenseI32ArrayAttr:$sources,
                       UnitAttr:$bilinear);
  let results = (outs Layer_Image:$result);
}

def Layer_StateOp : Op<Layer_Dialect, "state"> {
  let summary = "A tensor that lasts from one run to the next";
  let description = [{
    It has no kernel, and lies in the state instead of the arena. A reset gives
    it the `initial` bytes; a single one stands for all. A layer sees it as it is
    when that layer runs, so no pass may move a reader past a writer.

    ```mlir
    %past = layer.state {initial = array<i8: -128>} : tensor<1x4x1x32xi8>
    ```
  }];
  let arguments = (ins DenseI8ArrayAttr:$initial);
  let results = (outs Res<AnyStaticShapeTensor, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

class Layer_StatefulOp<string mnemonic> : Op<Layer_Dialect, mnemonic> {
  let hasVerifier = 1;
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

def Layer_StoreOp : Layer_StatefulOp<"store"> {
  let summary = "Copies a block into a state";
  let description = [{
    Every layer has one result, and this one's is empty.

    ```mlir
    %done = layer.store %x, %past {block = #layer.block<sizes = [4], from = 1,
                from_strides = [1], to_strides = [1]>}
              : (tensor<5xi8>, tensor<4xi8>) -> tensor<0xi8>
    ```
  }];
  let arguments = (ins AnyStaticShapeTensor:$input, AnyStaticShapeTensor:$state,
                       Layer_BlockAttr:$block);
  let results = (outs Layer_Bytes:$result);
}

def Layer_SvdfOp : Layer_StatefulOp<"svdf"> {
  let summary = "Filters that each remember their last results";
  let description = [{
    Each row of `features` weighs the input. That sum, by the first scale, joins
    the filter's part of `memory`, and the oldest entry there leaves. A row of
    `times` weighs the entries. An output is its bias and the sums of as many
    neighbouring filters as there are for each, by the second scale.

    ```mlir
    %y = layer.svdf %x, %features, %times, %memory {range = #layer.range<>,
             bias = array<i32: 0>, multipliers = array<i32: 1073741824, 1073741824>,
             shifts = array<i32: -4, -9>}
           : (tensor<1x8xi8>, tensor<2x8xi8>, tensor<2x3xi16>, tensor<1x6xi16>)
             -> tensor<1x1xi8>
    ```
  }];
  let arguments = (ins
    Layer_Bytes:$input,
    Layer_Bytes:$features,
    StaticShapeTensorOf<[I8, I16]>:$times,
    StaticShapeTensorOf<[I8, I16]>:$memory,
    Layer_RangeAttr:$range,
    DefaultValuedAttr<SI32Attr, "0">:$memory_zero,
    DenseI32ArrayAttr:$bias,
    ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<2>]>:$multipliers,
    ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<2>]>:$shifts);
  let results = (outs Layer_Bytes:$result);
}

def Layer_LstmOp : Layer_StatefulOp<"lstm"> {
  let summary = "A long short-term memory, over a sequence";
  let description = [{
    The input is batch x time x features; with `time_major`, the first two are
    the other way round. The weights and the `bias` have the rows of the input,
    forget, cell and output gates, in that order. The output's zero point is
    also that of `hidden`. A unit of `cell` is `2^cell_exponent`, and `cell_limit`
    bounds its size, unless that is negative.

    There are eleven scales. Four take each gate's sum of inputs to units of
    2^-12, and four its sum of `hidden`. Then come those of forget gate times
    cell, input gate times cell gate, and output gate times the cell's tanh.

    ```mlir
    %y = layer.lstm %x, %w, %recurrent, %hidden, %cell {...}
           : (tensor<1x5x8xi8>, tensor<12x8xi8>, tensor<12x3xi8>, tensor<1x3xi8>,
              tensor<1x3xi16>) -> tensor<1x5x3xi8>
    ```
  }];
  let arguments = (ins
    Layer_Bytes:$input,
    Layer_Bytes:$weights,
    Layer_Bytes:$recurrent_weights,
    Layer_Bytes:$hidden,
    StaticShapeTensorOf<[I16]>:$cell,
    Layer_RangeAttr:$range,
    DenseI32ArrayAttr:$bias,
    ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<11>]>:$multipliers,
    ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<11>]>:$shifts,
    SI32Attr:$cell_exponent,
    SI32Attr:$cell_limit,
    UnitAttr:$time_major);
  let results = (outs Layer_Bytes:$result);
}

def Layer_ReshapeOp : Layer_Op<"reshape"> {
  let summary = "The same bytes in another shape";
  let description = [{
    It has no kernel, and no memory of its own.

    ```mlir
    %y = layer.reshape %x : (tensor<1x2x2x4xi8>) -> tensor<1x16xi8>
    ```
  }];
  let arguments = (ins AnyStaticShapeTensor:$input);
  let results = (outs AnyStaticShapeTensor:$result);
  let hasFolder = 1;
}

#endif // CRIMP_DIALECT_LAYER_INTERNAL_LAYEROPS_TD
