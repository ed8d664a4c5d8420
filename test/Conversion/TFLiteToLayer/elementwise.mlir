// RUN: crimp-opt %s --convert-tfl-to-layer | FileCheck %s

#half = #crimp.record<name = "half", fields = {quantization = {scale = array<f32: 0.5>, zero_point = array<i64: 1>}}>
#unit = #crimp.record<name = "unit", fields = {quantization = {scale = array<f32: 1.0>, zero_point = array<i64: 0>}}>
#bytes = #crimp.record<name = "bytes", fields = {quantization = {scale = array<f32: 1.0>, zero_point = array<i64: 128>}}>
#share = #crimp.record<name = "share", fields = {quantization = {scale = array<f32: 0.00390625>, zero_point = array<i64: -128>}}>
#logs = #crimp.record<name = "logs", fields = {quantization = {scale = array<f32: 0.0625>, zero_point = array<i64: 127>}}>
#large = #crimp.record<name = "large", fields = {quantization = {scale = array<f32: 8.0>, zero_point = array<i64: 0>}}>

crimp.buffer @axes align 16 = dense<[0, 0, 0, 0, -1, -1, -1, -1]> : tensor<8xi8>

// CHECK-LABEL: func.func @model
// CHECK-SAME: tensor<2x3x2xf32> {layer.port = {}}
func.func @model(%real: tensor<2x3x2xf32>, %b: tensor<2xi8> {crimp.record = #unit})
    -> (tensor<3xui8>, tensor<3xi8>, tensor<3xf32>) {
  // CHECK: %[[A:.*]] = layer.convert %arg0 {output_zero = 1 : si32, step = 5.000000e-01 : f32}
  %a = tfl.op "QUANTIZE"(%real) records [#half] : (tensor<2x3x2xf32>) -> tensor<2x3x2xi8>

  // A difference is a sum whose second multiplier is negative.
  // CHECK: %[[SUB:.*]] = layer.binary add %[[A]], %arg1 range <input_zero = 1, min = 0>
  // CHECK-SAME: multipliers = array<i32: 1073741824, -1073741824, 1073741824>, shifts = array<i32: -1, 0, -18>
  %sub = tfl.op "SUB"(%a, %b) records [#unit] fields {builtin_options = {fused_activation_function = 1}}
      : (tensor<2x3x2xi8>, tensor<2xi8>) -> tensor<2x3x2xi8>

  // TFLM ignores the options of another operator.
  // CHECK: %[[MUL:.*]] = layer.binary multiply %[[SUB]], %[[A]] range <> {b_zero = 1 : si32
  %mul = tfl.op "MUL"(%sub, %a) records [#unit]
      fields {builtin_options_type = "AddOptions", builtin_options = {fused_activation_function = 1}}
      : (tensor<2x3x2xi8>, tensor<2x3x2xi8>) -> tensor<2x3x2xi8>

  // Axes that lie apart are brought together first.
  // CHECK: layer.copy %[[MUL]] {{.*}}sizes = [2, 2, 3], from_strides = [6, 1, 2]
  // CHECK: layer.sum {{.*}} {multiplier = 1073741824 : si32, shift = -4 : si32} : (tensor<1x4x3xi8>) -> tensor<1x3xi8>
  %axes = crimp.constant @axes : tensor<2xi32>
  %mean = tfl.op "MEAN"(%mul, %axes) records [#large] : (tensor<2x3x2xi8>, tensor<2xi32>) -> tensor<3xi8>

  // The table ends where the exponentials no longer count.
  // CHECK: layer.softmax {{.*}} {table = array<i32: 2147483647, 720401>}
  %softmax = tfl.op "SOFTMAX"(%mean) records [#share] fields {builtin_options = {beta = 1.0 : f32}}
      : (tensor<3xi8>) -> tensor<3xi8>

  // CHECK: %[[RELU:.*]] = layer.lookup {{.*}} array<i8: {{(0, )+}}8, 16, 24,
  %relu = tfl.op "RELU"(%mean) records [#unit] : (tensor<3xi8>) -> tensor<3xi8>
  // CHECK: layer.lookup %[[RELU]] {table = array<i8: 0, 1, 2, {{.*}} -> tensor<3xui8>
  %bytes = tfl.op "QUANTIZE"(%relu) records [#bytes] : (tensor<3xi8>) -> tensor<3xui8>

  // CHECK: %[[LOGS:.*]] = layer.softmax %[[RELU]] {logarithm, multipliers = array<i32: 1073741824, 1073741824>, shifts = array<i32: 27, -25>
  %logs = tfl.op "LOG_SOFTMAX"(%relu) records [#logs] : (tensor<3xi8>) -> tensor<3xi8>
  // CHECK: layer.convert %[[LOGS]] {input_zero = 127 : si32, step = 6.250000e-02 : f32}
  %result = tfl.op "DEQUANTIZE"(%logs) : (tensor<3xi8>) -> tensor<3xf32>

  // What no output needs is dropped, even if it is not supported.
  // CHECK-NEXT: return
  %dead = tfl.op "SIN"(%real) : (tensor<2x3x2xf32>) -> tensor<2x3x2xf32>
  return %bytes, %softmax, %result : tensor<3xui8>, tensor<3xi8>, tensor<3xf32>
}
