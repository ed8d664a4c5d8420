//===- LayerOps.td - What a model computes -----------------*- tablegen -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_LAYEROPS_TD
#define CRIMP_DIALECT_LAYER_INTERNAL_LAYEROPS_TD

include "crimp/Dialect/Layer/Internal/LayerBase.td"
include "crimp/Dialect/Layer/Internal/StatefulOps.td"
include "crimp/Dialect/Layer/Internal/WeightedOps.td"

def Layer_PoolOp : Layer_Op<"pool"> {
  let summary = "The largest value of each window, or the mean";
  let description = [{
    The `average` is of the taps inside the input, with halves rounded away
    from zero. Only the limits of `range` count, or else the `limits`.

    ```mlir
    %y = layer.pool average %x y <size = 2, stride = 2> x <size = 2, stride = 2>
           range <> : (tensor<1x8x8x4xi8>) -> tensor<1x4x4x4xi8>
    ```
  }];
  let arguments = (ins Layer_AnyImage:$input, Layer_AxisAttr:$y, Layer_AxisAttr:$x,
                       Layer_RangeAttr:$range, UnitAttr:$average,
                       OptionalAttr<Layer_Limits>:$limits);
  let results = (outs Layer_AnyImage:$result);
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

    With `limits`, it takes other types and the other kinds. Its integers stand
    for themselves unless they are `scaled`. Then the terms of a sum get 15 bits
    instead of 20, and those of a `squared_difference` 7 if they are int8.
    Comparisons give bools.

    ```mlir
    %y = layer.binary multiply %a, %b range <output_zero = 3>
           {multipliers = array<i32: 1073741824, 0, 0>, shifts = array<i32: -6, 0, 0>}
           : (tensor<2x4xi8>, tensor<4xi8>) -> tensor<2x4xi8>
    ```
  }];
  let arguments = (ins
    Layer_BinaryKind:$kind,
    Layer_Elements:$a,
    Layer_Elements:$b,
    Layer_RangeAttr:$range,
    DefaultValuedAttr<SI32Attr, "0">:$b_zero,
    ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<3>]>:$multipliers,
    ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<3>]>:$shifts,
    OptionalAttr<Layer_Limits>:$limits,
    UnitAttr:$scaled);
  let results = (outs Layer_Elements:$result);
  let assemblyFormat = [{
    $kind $a `,` $b `range` $range attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    bool isComparison() { return getKind() >= BinaryKind::Equal; }
    /// What the kernel computes for one pair, if there are no `limits`.
    std::function<int8_t(int8_t, int8_t)> getFunction();
  }];
}

def Layer_UnaryOp : Layer_Op<"unary", [SameOperandsAndResultType]> {
  let summary = "A function of one float, or `logistic` or `tanh` of an int16";
  let description = [{
    An int16 times `multiplier`, and then shifted right by `shift`, is in units
    of 2^-12 / 3. The result has 15 fraction bits.

    ```mlir
    %y = layer.unary tanh %x : tensor<4xf32>
    ```
  }];
  let arguments = (ins Layer_UnaryKind:$kind, StaticShapeTensorOf<[I16, F32]>:$input,
                       DefaultValuedAttr<SI32Attr, "0">:$multiplier,
                       DefaultValuedAttr<SI32Attr, "0">:$shift);
  let results = (outs StaticShapeTensorOf<[I16, F32]>:$result);
  let assemblyFormat = "$kind $input attr-dict `:` type($result)";
}

def Layer_SelectOp : Layer_Op<"select", [AllShapesMatch<["condition", "result"]>,
                                         AllTypesMatch<["a", "b", "result"]>]> {
  let summary = "Each element from `a` where the condition holds, and else from `b`";
  let arguments = (ins Layer_Condition:$condition, Layer_Elements:$a,
                       Layer_Elements:$b);
  let results = (outs Layer_Elements:$result);
  let hasVerifier = 0;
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
    multiplies by `step`. Between integers, it uses the scale instead, and
    TFLM's two roundings unless it `rounds_once`. A `cast` to integers is C's: it drops the fraction, and keeps the low bits.

    ```mlir
    %y = layer.convert %x {step = 0.5 : f32, output_zero = -128 : si32}
           : (tensor<4xf32>) -> tensor<4xi8>
    ```
  }];
  let arguments = (ins StaticShapeTensorOf<[I1, I8, UI8, I16, I32, I64, F32]>:$input,
    DefaultValuedAttr<SI32Attr, "0">:$input_zero,
    DefaultValuedAttr<SI32Attr, "0">:$output_zero,
    DefaultValuedAttr<F32Attr, "1.0f">:$step,
    DefaultValuedAttr<SI32Attr, "0">:$multiplier,
    DefaultValuedAttr<SI32Attr, "0">:$shift,
    UnitAttr:$cast,
    UnitAttr:$rounds_once);
  let results = (outs StaticShapeTensorOf<[I8, UI8, I16, I32, F32]>:$result);
}

def Layer_SoftmaxOp : Layer_Op<"softmax"> {
  let summary = "Softmax along the last axis, or its logarithm";
  let description = [{
    `table` has the exponential of each distance below the largest input, with
    31 fraction bits. Beyond its end, the result is the lowest of its type. The
    `logarithm` has two scales: from a difference of inputs to 26 fraction bits,
    and back.

    Floats need only `beta`. For int16, kernels/crimp_wide_kernels.h describes the
    table and the first scale.

    ```mlir
    %y = layer.softmax %x {table = array<i32: 2147483647, 790015084>}
           : (tensor<1x10xi8>) -> tensor<1x10xi8>
    ```
  }];
  let arguments = (ins Layer_Numbers:$input, DenseI32ArrayAttr:$table,
    UnitAttr:$logarithm,
    OptionalAttr<ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<2>]>>:$multipliers,
    OptionalAttr<ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<2>]>>:$shifts,
    DefaultValuedAttr<F32Attr, "1.0f">:$beta);
  let results = (outs Layer_Numbers:$result);
}

def Layer_NormalizeOp : Layer_Op<"normalize", [SameOperandsAndResultType]> {
  let summary = "Scales int8 vectors along the last axis to a length of 128";
  let arguments = (ins Layer_Bytes:$input, SI32Attr:$input_zero);
  let results = (outs Layer_Bytes:$result);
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

def Layer_ReduceOp : Layer_Op<"reduce"> {
  let summary = "Any other function of the middle of three axes";
  let description = [{
    A place is an int32. A `sum` of int16 is scaled, and only floats have a
    `mean`.

    ```mlir
    %y = layer.reduce place_of_largest %x : (tensor<1x10x1xf32>) -> tensor<1x1xi32>
    ```
  }];
  let arguments = (ins Layer_ReduceKind:$kind, Layer_Elements:$input,
                       DefaultValuedAttr<SI32Attr, "0">:$multiplier,
                       DefaultValuedAttr<SI32Attr, "0">:$shift);
  let results = (outs Layer_Elements:$result);
  let assemblyFormat = "$kind $input attr-dict `:` functional-type(operands, results)";
}

def Layer_MatmulOp : Layer_Op<"matmul", [SameOperandsAndResultElementType]> {
  let summary = "Products of batches of computed matrices";
  let description = [{
    Integers are scaled as in the convolution of their type.

    ```mlir
    %y = layer.matmul %a, %b {range = #layer.range<>, transposes_b}
           : (tensor<2x3x8xf32>, tensor<2x5x8xf32>) -> tensor<2x3x5xf32>
    ```
  }];
  let arguments = (ins Layer_Numbers:$a, Layer_Numbers:$b, UnitAttr:$transposes_a,
                       UnitAttr:$transposes_b, Layer_RangeAttr:$range,
                       DefaultValuedAttr<SI32Attr, "0">:$b_zero,
                       DefaultValuedAttr<SI32Attr, "0">:$multiplier,
                       DefaultValuedAttr<SI32Attr, "0">:$shift);
  let results = (outs Layer_Numbers:$result);
  let extraClassDeclaration = [{
    int64_t getDepth() { return getA().getType().getDimSize(getTransposesA() ? 1 : 2); }
  }];
}

def Layer_TakeOp : Layer_Op<"take"> {
  let summary = "The rows of a table that indices name";
  let description = [{
    The table is batches x outer x one axis for each index x a row. The indices
    are batches x count x that many, and the result batches x outer x count x a
    row. An index out of range ends the run.

    ```mlir
    %y = layer.take %table, %indices
           : (tensor<1x1x10x4xi8>, tensor<1x3x1xi32>) -> tensor<1x1x3x4xi8>
    ```
  }];
  let arguments = (ins Layer_Elements:$table, Layer_Indices:$indices);
  let results = (outs Layer_Elements:$result);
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
    weight of the second: out of 1024, or the bits of a float.

    ```mlir
    %y = layer.resize %x {sources = array<i32: 0, 0, 0, 0>}
           : (tensor<1x1x1x4xi8>) -> tensor<1x2x2x4xi8>
    ```
  }];
  let arguments = (ins Layer_AnyImage:$input, DenseI32ArrayAttr:$sources,
                       UnitAttr:$bilinear);
  let results = (outs Layer_AnyImage:$result);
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
