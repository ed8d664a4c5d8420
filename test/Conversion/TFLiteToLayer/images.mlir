// RUN: crimp-opt %s --convert-tfl-to-layer --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: crimp-opt %s --convert-tfl-to-layer | FileCheck %s --check-prefix=BYTES

// Convolutions, dense layers, pooling and resizing, with their ports and names.

#x = #crimp.record<name = "x", fields = {quantization = {scale = array<f32: 0.5>, zero_point = array<i64: -3>}}>
#w = #crimp.record<name = "w", fields = {quantization = {scale = array<f32: 0.5, 0.25>, zero_point = array<i64: 0, 0>}}>
#conv = #crimp.record<name = "conv", fields = {quantization = {scale = array<f32: 0.125>, zero_point = array<i64: -100>}}>
#depthwise = #crimp.record<name = "depthwise", fields = {quantization = {scale = array<f32: 1.0>, zero_point = array<i64: 0>}}>
#unit = #crimp.record<name = "unit", fields = {quantization = {scale = array<f32: 1.0>, zero_point = array<i64: 0>}}>
#last = #crimp.record<name = "last", fields = {quantization = {quantized_dimension = 3, scale = array<f32: 1.0, 0.5>, zero_point = array<i64: 0, 0>}}>

// The bias and the operands that give sizes become attributes.
// CHECK-NOT: crimp.buffer @bias
// CHECK: crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8> loc
// CHECK-NOT: crimp.buffer @size
crimp.buffer @bias align 16 = dense<[7, 0, 0, 0, -1, -1, -1, -1]> : tensor<8xi8>
crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8> {tfl.outside}
crimp.buffer @size align 16 = dense<[2, 0, 0, 0, 1, 0, 0, 0]> : tensor<8xi8>

// CHECK-LABEL: func.func @model
// CHECK-SAME: {layer.port = {name = "x", scale = 5.000000e-01 : f32, zero_point = -3 : i64}}
// CHECK-SAME: -> (tensor<2x2xi8> {layer.port = {name = "unit", scale = 1.000000e+00 : f32, zero_point = 0 : i64}})
func.func @model(%x: tensor<1x4x1x1xi8> {crimp.record = #x}) -> tensor<2x2xi8> {
  %bias = crimp.constant @bias : tensor<2xi32>
  %size = crimp.constant @size : tensor<2xi32>

  // SAME puts an odd row of padding last. RELU6 ends 48 steps above zero.
  // CHECK: %[[W:.*]] = crimp.constant @w : tensor<2x2x1x1xi8> loc("w"
  // CHECK: %[[CONV:.*]] = layer.conv %arg0, %[[W]] y <size = 2, dilation = 3, padding = 1> x <>
  // CHECK-SAME: range <input_zero = -3, output_zero = -100, min = -100, max = -52>
  // CHECK-SAME: bias = array<i32: 7, -1>, multipliers = array<i32: 1073741824, 1073741824>, shifts = array<i32: 2, 1>
  // CHECK-SAME: loc("conv"
  %w = crimp.constant @w record #w : tensor<2x2x1x1xi8>
  %conv = tfl.op "CONV_2D"(%x, %w, %bias) records [#conv]
      fields {builtin_options = {stride_h = 1, stride_w = 1, dilation_h_factor = 3, fused_activation_function = 3}}
      : (tensor<1x4x1x1xi8>, tensor<2x2x1x1xi8>, tensor<2xi32>) -> tensor<1x4x1x2xi8>

  // Depthwise weights get their channels first, and a missing bias is zero.
  // CHECK: %[[TURNED:.*]] = crimp.constant @weights0 : tensor<2x2x1x1xi8> loc("last"
  // CHECK: %[[DEPTHWISE:.*]] = layer.conv %[[CONV]], %[[TURNED]] y <size = 2, stride = 2> x <>
  // CHECK-SAME: bias = array<i32: 0, 0>, groups = 2
  %last = crimp.constant @w record #last : tensor<1x2x1x2xi8>
  %depthwise = tfl.op "DEPTHWISE_CONV_2D"(%conv, %last) records [#depthwise]
      fields {builtin_options = {padding = 1, stride_h = 2, stride_w = 1, depth_multiplier = 1}}
      : (tensor<1x4x1x2xi8>, tensor<1x2x1x2xi8>) -> tensor<1x2x1x2xi8>

  // CHECK: %[[POOL:.*]] = layer.pool average %[[DEPTHWISE]] y <size = 3, padding = 1> x <>
  %pool = tfl.op "AVERAGE_POOL_2D"(%depthwise) records [#unit]
      fields {builtin_options = {stride_h = 1, stride_w = 1, filter_height = 3, filter_width = 1}}
      : (tensor<1x2x1x2xi8>) -> tensor<1x2x1x2xi8>

  // CHECK: %[[RESIZED:.*]] = layer.resize %[[POOL]] {bilinear, sources = array<i32: 0, 0, 0, 1, 1, 0, 0, 0, 0>}
  %resized = tfl.op "RESIZE_BILINEAR"(%pool, %size) records [#unit]
      : (tensor<1x2x1x2xi8>, tensor<2xi32>) -> tensor<1x2x1x2xi8>

  // A dense layer's rows form a column of pixels.
  // CHECK: %[[DENSE:.*]] = layer.conv %[[RESIZED]], {{.*}} y <> x <>
  // CHECK-SAME: (tensor<1x2x1x2xi8>, tensor<2x1x1x2xi8>) -> tensor<1x2x1x2xi8>
  // CHECK: %[[RESULT:.*]] = layer.reshape %[[DENSE]]
  // CHECK: return %[[RESULT]]
  %none = tfl.absent
  %matrix = crimp.constant @w record #unit : tensor<2x2xi8>
  %dense = tfl.op "FULLY_CONNECTED"(%resized, %matrix, %none) records [#unit]
      : (tensor<1x2x1x2xi8>, tensor<2x2xi8>, none) -> tensor<2x2xi8>
  return %dense : tensor<2x2xi8>
}

// CHECK-NOT: tfl.
tfl.model {version = 3}

// BYTES: weights0: "0x{{.*}}01030204"
