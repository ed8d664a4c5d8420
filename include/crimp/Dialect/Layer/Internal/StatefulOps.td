//===- StatefulOps.td - States, branches and loops ---------*- tablegen -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_STATEFULOPS_TD
#define CRIMP_DIALECT_LAYER_INTERNAL_STATEFULOPS_TD

include "crimp/Dialect/Layer/Internal/LayerBase.td"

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

def Layer_VariableOp : Op<Layer_Dialect, "variable"> {
  let summary = "A tensor in the arena that other ops write";
  let description = [{
    It carries values out of branches, and round loops. As with a state, no pass
    may move a reader past a writer.

    ```mlir
    %count = layer.variable : tensor<1xi32>
    ```
  }];
  let results = (outs Res<AnyStaticShapeTensor, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Layer_StoreOp : Layer_EffectfulOp<"store"> {
  let summary = "Copies a block into a state or a variable";
  let description = [{
    Every layer has one result, and this one's is empty. With `starts`, the block
    moves by so many elements along each axis, but stays inside.

    ```mlir
    %done = layer.store %x, %past {block = #layer.block<sizes = [4], from = 1,
                from_strides = [1], to_strides = [1]>}
              : (tensor<5xi8>, tensor<4xi8>) -> tensor<0xi8>
    ```
  }];
  let arguments = (ins AnyStaticShapeTensor:$input, AnyStaticShapeTensor:$state,
                       Optional<Layer_Indices>:$starts, Layer_BlockAttr:$block);
  let results = (outs Layer_Bytes:$result);
}

def Layer_SvdfOp : Layer_EffectfulOp<"svdf"> {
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

def Layer_LstmOp : Layer_EffectfulOp<"lstm"> {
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

def Layer_CustomOp : Layer_EffectfulOp<"custom", [AttrSizedOperandSegments]> {
  let summary = "A call of the user's own function";
  let description = [{
    It writes the `outputs`, which are variables. `ports` has the scale and zero
    point of each operand, as `layer.port` does. Its own result is empty.

    ```mlir
    %done = layer.custom %x, %y {code = "Window", options = array<i8>, ports = [...],
                operandSegmentSizes = array<i32: 1, 1>}
              : (tensor<4xf32>, tensor<4xf32>) -> tensor<0xi8>
    ```
  }];
  let arguments = (ins Variadic<Layer_Elements>:$inputs,
                       Variadic<Layer_Elements>:$outputs, StrAttr:$code,
                       DenseI8ArrayAttr:$options, DictArrayAttr:$ports);
  let results = (outs Layer_Bytes:$result);
}

def Layer_ForbidOp : Layer_EffectfulOp<"forbid"> {
  let summary = "Ends the run if an element lies from `low` to `high`";
  let description = [{
    It guards a layer that has no result for those. Its own result is empty.

    ```mlir
    %done = layer.forbid %divisor {low = 0 : si32, high = 0 : si32}
              : (tensor<4xi32>) -> tensor<0xi8>
    ```
  }];
  let arguments = (ins StaticShapeTensorOf<[I8, I32]>:$input, SI32Attr:$low,
                       SI32Attr:$high);
  let results = (outs Layer_Bytes:$result);
  let hasVerifier = 0;
}

class Layer_ControlOp<string mnemonic>
    : Op<Layer_Dialect, mnemonic, [SingleBlock, NoTerminator, NoRegionArguments]>;

def Layer_IfOp : Layer_ControlOp<"if"> {
  let summary = "Runs one of two branches";
  let description = [{
    The condition's first element decides. Results leave through variables.

    ```mlir
    layer.if %c : tensor<1xi1> { ... } else { ... }
    ```
  }];
  let arguments = (ins Layer_Condition:$condition);
  let regions = (region SizedRegion<1>:$then_branch, SizedRegion<1>:$else_branch);
  let assemblyFormat = [{
    $condition `:` type($condition) $then_branch `else` $else_branch attr-dict
  }];
}

def Layer_WhileOp : Layer_ControlOp<"while"> {
  let summary = "Runs a body as long as a test holds";
  let description = [{
    Estimates of time assume so many `rounds`.

    ```mlir
    layer.while { ... layer.condition %c : tensor<1xi1> } do { ... } {rounds = 49}
    ```
  }];
  let arguments = (ins DefaultValuedAttr<Layer_Count, "1">:$rounds);
  let regions = (region SizedRegion<1>:$test, SizedRegion<1>:$loop);
  let assemblyFormat = "$test `do` $loop attr-dict";
  let hasVerifier = 1;
}

def Layer_ConditionOp : Op<Layer_Dialect, "condition",
                           [Terminator, HasParent<"WhileOp">]> {
  let summary = "Ends the test of a `layer.while`";
  let arguments = (ins Layer_Condition:$condition);
  let assemblyFormat = "$condition attr-dict `:` type($condition)";
}

#endif // CRIMP_DIALECT_LAYER_INTERNAL_STATEFULOPS_TD
