// RUN: crimp-opt %s --convert-tosa-to-layer --layer-simplify --split-input-file | FileCheck %s

// A convolution takes in the crop before it, and the rescale and the clamp after it.
// CHECK-LABEL: @convolution
// CHECK-NEXT: %[[W:.*]] = crimp.constant
// CHECK-NEXT: %[[Y:.*]] = layer.conv %arg0, %[[W]] y <stride = 2> x <stride = 2>
// CHECK-SAME: range <input_zero = -3, output_zero = -3, min = -3>
// CHECK-SAME: bias = array<i32: 7, 7>
// CHECK-SAME: shifts = array<i32: -9, -9>
// CHECK-NEXT: return %[[Y]]
func.func @convolution(%x: tensor<1x4x4x1xi8>) -> tensor<1x2x2x2xi8> {
  %start = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size = tosa.const_shape {values = dense<[1, 3, 3, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %w = "tosa.const"() <{values = dense<5> : tensor<2x1x1x1xi8>}> : () -> tensor<2x1x1x1xi8>
  %bias = "tosa.const"() <{values = dense<7> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zero = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %none = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %none32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %multiplier = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<40> : tensor<1xi8>}> : () -> tensor<1xi8>
  %crop = tosa.slice %x, %start, %size : (tensor<1x4x4x1xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x3x3x1xi8>
  %sums = tosa.conv2d %crop, %w, %bias, %zero, %none
      {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x3x3x1xi8>, tensor<2x1x1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x2xi32>
  %y = tosa.rescale %sums, %multiplier, %shift, %none32, %zero
      {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true}
      : (tensor<1x2x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x2xi8>
  %z = tosa.clamp %y {min_val = -3 : i8, max_val = 127 : i8} : (tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8>
  return %z : tensor<1x2x2x2xi8>
}

// -----

// However long the way through int32, a function of one byte is a table.
// CHECK-LABEL: @table
// CHECK-NEXT: layer.lookup %arg0 {table = array<i8: 0, 1, 4, 9, 16,
// CHECK-NEXT: return
func.func @table(%x: tensor<4xi8>) -> tensor<4xi8> {
  %none = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %wide = tosa.cast %x : (tensor<4xi8>) -> tensor<4xi32>
  %square = tosa.mul %wide, %wide, %none : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  %y = tosa.cast %square : (tensor<4xi32>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}
