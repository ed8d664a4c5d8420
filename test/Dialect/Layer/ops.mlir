// RUN: crimp-opt %s | crimp-opt | FileCheck %s
// RUN: crimp-opt %s --mlir-print-op-generic | crimp-opt | FileCheck %s
// RUN: crimp-opt %s --emit-bytecode | crimp-opt | FileCheck %s

// Defaults are left out. Encoded weights come with their tables.
// CHECK-LABEL: @conv
// CHECK: layer.conv %arg0, %arg1 y <size = 3, stride = 2, dilation = 2, padding = 1> x <>
// CHECK-SAME: range <input_zero = -128, output_zero = 3, min = 3, max = 90>
// CHECK-SAME: {bias = array<i32: 7, 8>, groups = 2 : i64, multipliers = array<i32: 5, 6>, shifts = array<i32: -8, 1>}
// CHECK-SAME: : (tensor<1x8x8x4xi8>, tensor<2x3x1x2xi8>) -> tensor<1x4x8x2xi8>
// CHECK: layer.conv %arg0, %arg2, %arg2 y <> x <> range <>
// CHECK-SAME: kernel = "conv_huffman"
// CHECK-SAME: tile = 2 : i64
func.func @conv(%x: tensor<1x8x8x4xi8>, %w: tensor<2x3x1x2xi8>, %bytes: tensor<9xui8>) {
  %a = layer.conv %x, %w y <size = 3, stride = 2, dilation = 2, padding = 1> x <size = 1>
         range <input_zero = -128, output_zero = 3, min = 3, max = 90>
         {bias = array<i32: 7, 8>, multipliers = array<i32: 5, 6>, shifts = array<i32: -8, 1>, groups = 2}
         : (tensor<1x8x8x4xi8>, tensor<2x3x1x2xi8>) -> tensor<1x4x8x2xi8>
  %b = layer.conv %x, %bytes, %bytes y <> x <> range <min = -128>
         {bias = array<i32: 7>, multipliers = array<i32: 5>, shifts = array<i32: -8>, kernel = "conv_huffman", tile = 2}
         : (tensor<1x8x8x4xi8>, tensor<9xui8>, tensor<9xui8>) -> tensor<1x8x8x1xi8>
  return
}

// CHECK-LABEL: @images
// CHECK: layer.pool %arg0 y <size = 2, stride = 2> x <> range <>
// CHECK: layer.pool average %arg0 y <> x <size = 2> range <min = 0>
// CHECK: layer.resize %arg0 {sources = array<i32: 1, 0>}
// CHECK: layer.resize %arg0 {bilinear, sources = array<i32: 0, 1, 512, 1, 1, 0>}
func.func @images(%x: tensor<1x2x2x4xi8>) {
  %a = layer.pool %x y <size = 2, stride = 2> x <> range <> : (tensor<1x2x2x4xi8>) -> tensor<1x1x2x4xi8>
  %b = layer.pool average %x y <> x <size = 2> range <min = 0> : (tensor<1x2x2x4xi8>) -> tensor<1x2x1x4xi8>
  %c = layer.resize %x {sources = array<i32: 1, 0>} : (tensor<1x2x2x4xi8>) -> tensor<1x1x1x4xi8>
  %d = layer.resize %x {bilinear, sources = array<i32: 0, 1, 512, 1, 1, 0>} : (tensor<1x2x2x4xi8>) -> tensor<1x1x1x4xi8>
  return
}

// CHECK-LABEL: @others
// CHECK: layer.binary multiply %arg0, %arg1 range <output_zero = 3> {b_zero = -2 : si32, multipliers
// CHECK: layer.convert %arg0 {input_zero = -128 : si32, step = 5.000000e-01 : f32} : (tensor<1x2x4xi8>) -> tensor<1x2x4xf32>
// CHECK: layer.softmax %arg1 {table = array<i32: 2147483647, 790015084>} : (tensor<4xi8>) -> tensor<4xi16>
// CHECK: layer.sum %arg0 range <> {multiplier = 1073741824 : si32, shift = -5 : si32}
// CHECK: layer.copy %arg1 {blocks = [#layer.block<sizes = [4], from = 3, from_strides = [-1], to = 2, to_strides = [1]>], fill = 0 : si32}
// CHECK: layer.reshape %arg0 : (tensor<1x2x4xi8>) -> tensor<8xi8>
func.func @others(%x: tensor<1x2x4xi8>, %y: tensor<4xi8>) {
  %a = layer.binary multiply %x, %y range <output_zero = 3>
         {b_zero = -2 : si32, multipliers = array<i32: 1073741824, 0, 0>, shifts = array<i32: -6, 0, 0>}
         : (tensor<1x2x4xi8>, tensor<4xi8>) -> tensor<1x2x4xi8>
  %b = layer.convert %x {step = 0.5 : f32, input_zero = -128 : si32} : (tensor<1x2x4xi8>) -> tensor<1x2x4xf32>
  %c = layer.softmax %y {table = array<i32: 2147483647, 790015084>} : (tensor<4xi8>) -> tensor<4xi16>
  %d = layer.sum %x range <> {multiplier = 1073741824 : si32, shift = -5 : si32} : (tensor<1x2x4xi8>) -> tensor<1x4xi8>
  %e = layer.copy %y {fill = 0 : si32, blocks = [#layer.block<sizes = [4], from = 3, from_strides = [-1], to = 2, to_strides = [1]>]}
         : (tensor<4xi8>) -> tensor<8xi8>
  %f = layer.reshape %x : (tensor<1x2x4xi8>) -> tensor<8xi8>
  return
}
