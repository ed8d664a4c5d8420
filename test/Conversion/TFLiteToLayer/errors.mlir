// RUN: not crimp-opt %s --convert-tfl-to-layer --split-input-file 2>&1 | FileCheck %s

// One error lists everything, grouped by operator and cause.
// CHECK: error: cannot generate C for this model:
// CHECK-SAME: TANH has int32 tensors (2 times, first at "first");
// CHECK-SAME: CUMSUM is not supported (at "CUMSUM 2");
// CHECK-SAME: FlexAdd needs an accelerator or TensorFlow itself (at "FlexAdd 3");
// CHECK-SAME: change those parts of the model, or keep it on its runtime with `crimp compress`
func.func @integers(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = tfl.op "TANH"(%x) records [#crimp.record<name = "first">] : (tensor<2xi32>) -> tensor<2xi32>
  %1 = tfl.op "TANH"(%0) : (tensor<2xi32>) -> tensor<2xi32>
  %2 = tfl.op "CUMSUM"(%1) : (tensor<2xi32>) -> tensor<2xi32>
  %3 = tfl.op custom "FlexAdd"(%2) : (tensor<2xi32>) -> tensor<2xi32>
  return %3 : tensor<2xi32>
}

// -----

#q = #crimp.record<name = "q", fields = {quantization = {scale = array<f32: 1.0>, zero_point = array<i64: 0>}}>
#shifted = #crimp.record<name = "shifted", fields = {quantization = {scale = array<f32: 1.0>, zero_point = array<i64: 3>}}>
#flat = #crimp.record<name = "flat", fields = {quantization = {scale = array<f32: 0.0>, zero_point = array<i64: 0>}}>
#beyond = #crimp.record<name = "beyond", fields = {quantization = {scale = array<f32: 1.0>, zero_point = array<i64: 200>}}>
#tiny = #crimp.record<name = "tiny", fields = {quantization = {scale = array<f32: 1.0e-12>, zero_point = array<i64: 0>}}>
!t = tensor<1x1x1x1xi8>
crimp.buffer @w align 16 = dense<1> : tensor<1xi8>
// CHECK: error: cannot generate C for this model:
func.func @malformed(%x: !t {crimp.record = #q}) -> !t {
  %w = crimp.constant @w record #q : !t
  %shifted = crimp.constant @w record #shifted : !t
  %state = tfl.tensor record <fields = {is_variable = true}> : !t
  // CHECK-SAME: ADD has the wrong number of inputs or outputs
  %0 = tfl.op "ADD"(%x) records [#q] : (!t) -> !t
  // CHECK-SAME: ADD reads a variable
  %1 = tfl.op "ADD"(%0, %state) records [#q] : (!t, !t) -> !t
  // CHECK-SAME: ADD has a fused activation that TFLM ignores
  %2 = tfl.op "ADD"(%1, %x) records [#q] fields {builtin_options = {fused_activation_function = 4}} : (!t, !t) -> !t
  // CHECK-SAME: CONV_2D has weights that are sparse or not constant
  %3 = tfl.op "CONV_2D"(%2, %x) records [#q] : (!t, !t) -> !t
  // CHECK-SAME: CONV_2D has a window, stride, dilation or padding out of range
  %4 = tfl.op "CONV_2D"(%3, %w) records [#q] : (!t, !t) -> !t
  // CHECK-SAME: CONV_2D has weights whose zero point is not 0
  %5 = tfl.op "CONV_2D"(%4, %shifted) records [#q] fields {builtin_options = {stride_h = 1, stride_w = 1}} : (!t, !t) -> !t
  // CHECK-SAME: DEPTHWISE_CONV_2D has shapes that disagree with it
  %6 = tfl.op "DEPTHWISE_CONV_2D"(%5, %w) records [#q] fields {builtin_options = {stride_h = 1, stride_w = 1, depth_multiplier = 2}} : (!t, !t) -> !t
  // CHECK-SAME: PAD has no int32 constant for its paddings
  %7 = tfl.op "PAD"(%6, %x) records [#q] : (!t, !t) -> !t
  // CHECK-SAME: CONCATENATION changes the scale or zero point
  %8 = tfl.op "CONCATENATION"(%7, %shifted) records [#q] : (!t, !t) -> !t
  // CHECK-SAME: PACK names an axis that its input lacks
  %9 = tfl.op "PACK"(%8) records [#q] fields {builtin_options = {axis = 4}} : (!t) -> !t
  // CHECK-SAME: SOFTMAX has an output that is not quantized as TFLM demands
  %10 = tfl.op "SOFTMAX"(%9) records [#q] : (!t) -> !t
  // CHECK-SAME: RELU has scales that overflow TFLM's arithmetic
  %11 = tfl.op "RELU"(%10) records [#tiny] : (!t) -> !t
  // CHECK-SAME: RELU has a zero point that its type cannot hold
  %12 = tfl.op "RELU"(%11) records [#beyond] : (!t) -> !t
  // CHECK-SAME: MUL has a zero point that its type cannot hold
  %13 = tfl.op "MUL"(%12, %x) records [#flat] : (!t, !t) -> !t
  // CHECK-SAME: QUANTIZE has a tensor without one positive scale and a zero point
  %14 = tfl.op "QUANTIZE"(%13) records [#q] : (!t) -> !t
  // CHECK-SAME: change those parts of the model, or keep it on its runtime
  return %14 : !t
}

// -----

// Ports are checked even if no operator touches them.
// CHECK: error: cannot generate C for this model:
// CHECK-SAME: an output has int64 tensors (at "output 0");
// CHECK-SAME: an input has an empty tensor, or one without a fixed shape (at "input 0");
// CHECK-SAME: an input has a tensor of over 256 MiB or 6 axes (at "input 1");
func.func @ports(%a: tensor<?xi8>, %b: tensor<65536x65536xi8>, %c: tensor<1xi64>) -> tensor<1xi64> {
  return %c : tensor<1xi64>
}

// -----

// CHECK: error: expected a TFLite model whose first subgraph has an output
func.func @no_output() {
  return
}
