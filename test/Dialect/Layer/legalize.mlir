// RUN: crimp-opt %s --split-input-file --layer-legalize | FileCheck %s

// A kernel can repeat a run of elements, but not each element by itself.

// CHECK-LABEL: @broadcast
// CHECK-NEXT: %[[SUM:.*]] = layer.binary maximum %arg0, %arg1
// CHECK-NEXT: %[[WIDE:.*]] = layer.copy %arg2 {{.*}}from_strides = [1, 0]{{.*}} -> tensor<2x4xi8>
// CHECK-NEXT: layer.binary maximum %[[SUM]], %[[WIDE]]
func.func @broadcast(%x: tensor<2x4xi8>, %row: tensor<4xi8>, %column: tensor<2x1xi8>) -> tensor<2x4xi8> {
  %y = layer.binary maximum %x, %row range <> {multipliers = array<i32: 0, 0, 0>, shifts = array<i32: 0, 0, 0>}
         : (tensor<2x4xi8>, tensor<4xi8>) -> tensor<2x4xi8>
  %z = layer.binary maximum %y, %column range <> {multipliers = array<i32: 0, 0, 0>, shifts = array<i32: 0, 0, 0>}
         : (tensor<2x4xi8>, tensor<2x1xi8>) -> tensor<2x4xi8>
  return %z : tensor<2x4xi8>
}

// -----

// A depth multiplier becomes a copy that repeats each channel.

crimp.buffer @w align 4 = dense<1> : tensor<4xi8>

// CHECK-LABEL: @multiplier
// CHECK: %[[WIDE:.*]] = layer.copy %arg0 {{.*}} -> tensor<1x3x3x4xi8>
// CHECK: layer.conv %[[WIDE]], {{.*}} groups = 4
func.func @multiplier(%x: tensor<1x3x3x2xi8>) -> tensor<1x3x3x4xi8> {
  %w = crimp.constant @w : tensor<4x1x1x1xi8>
  %y = layer.conv %x, %w y <> x <> range <>
         {bias = array<i32: 0, 0, 0, 0>, multipliers = array<i32: 1, 1, 1, 1>, shifts = array<i32: 0, 0, 0, 0>, groups = 2}
         : (tensor<1x3x3x2xi8>, tensor<4x1x1x1xi8>) -> tensor<1x3x3x4xi8>
  return %y : tensor<1x3x3x4xi8>
}

// -----

// A binary layer reads a constant from flash. One that reads whole words, and the caller, get a copy.

crimp.buffer @c align 4 = dense<[1, 2, 3, 4]> : tensor<4xi8>

// CHECK-LABEL: @constants
// CHECK-NEXT: %[[C:.*]] = crimp.constant
// CHECK-NEXT: %[[A:.*]] = layer.binary minimum %arg0, %[[C]]
// CHECK-NEXT: %[[VIEW:.*]] = layer.reshape %[[C]]
// CHECK-NEXT: %[[INPUT:.*]] = layer.copy %[[VIEW]]
// CHECK-NEXT: %[[B:.*]] = layer.sum %[[INPUT]]
// CHECK-NEXT: %[[OUTPUT:.*]] = layer.copy %[[C]]
// CHECK-NEXT: return %[[A]], %[[B]], %[[OUTPUT]]
func.func @constants(%x: tensor<4xi8>) -> (tensor<4xi8>, tensor<1x1xi8>, tensor<4xi8>) {
  %c = crimp.constant @c : tensor<4xi8>
  %a = layer.binary minimum %x, %c range <> {multipliers = array<i32: 0, 0, 0>, shifts = array<i32: 0, 0, 0>}
         : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  %view = layer.reshape %c : (tensor<4xi8>) -> tensor<1x4x1xi8>
  %b = layer.sum %view range <> {multiplier = 1 : si32, shift = 0 : si32} : (tensor<1x4x1xi8>) -> tensor<1x1xi8>
  return %a, %b, %c : tensor<4xi8>, tensor<1x1xi8>, tensor<4xi8>
}
