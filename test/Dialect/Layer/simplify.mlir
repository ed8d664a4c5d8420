// RUN: crimp-opt %s --split-input-file --verify-diagnostics --layer-simplify | FileCheck %s

// Padding with the zero point joins the convolution's own. Other padding stays.

#border = #layer.block<sizes = [1, 4, 4, 1], from_strides = [16, 4, 1, 1], to = 8, to_strides = [36, 6, 1, 1]>
crimp.buffer @w align 4 = dense<1> : tensor<9xi8>

// CHECK-LABEL: @padding
// CHECK: %[[PADDED:.*]] = layer.copy %arg0
// CHECK: layer.conv %arg0, %{{.*}} y <size = 3, padding = 2> x <size = 3, padding = 2> range <input_zero = 5>
// CHECK: layer.conv %[[PADDED]], %{{.*}} y <size = 3> x <size = 3> range <input_zero = 6>
func.func @padding(%x: tensor<1x4x4x1xi8>) -> (tensor<1x5x4x1xi8>, tensor<1x4x4x1xi8>) {
  %w = crimp.constant @w : tensor<1x3x3x1xi8>
  %padded = layer.copy %x {fill = 5 : si32, blocks = [#border]} : (tensor<1x4x4x1xi8>) -> tensor<1x6x6x1xi8>
  %a = layer.conv %padded, %w y <size = 3, padding = 1> x <size = 3> range <input_zero = 5>
         {bias = array<i32: 0>, multipliers = array<i32: 1073741824>, shifts = array<i32: -3>}
         : (tensor<1x6x6x1xi8>, tensor<1x3x3x1xi8>) -> tensor<1x5x4x1xi8>
  %b = layer.conv %padded, %w y <size = 3> x <size = 3> range <input_zero = 6>
         {bias = array<i32: 0>, multipliers = array<i32: 1073741824>, shifts = array<i32: -3>}
         : (tensor<1x6x6x1xi8>, tensor<1x3x3x1xi8>) -> tensor<1x4x4x1xi8>
  return %a, %b : tensor<1x5x4x1xi8>, tensor<1x4x4x1xi8>
}

// -----

// A window over the whole input is a dense layer.

crimp.buffer @w align 4 = dense<1> : tensor<18xi8>

// CHECK-LABEL: @whole
// CHECK-DAG: %[[FLAT:.*]] = layer.reshape %arg0 : (tensor<1x3x3x2xi8>) -> tensor<1x1x1x18xi8>
// CHECK-DAG: %[[W:.*]] = crimp.constant @w : tensor<1x1x1x18xi8>
// CHECK: layer.conv %[[FLAT]], %[[W]] y <> x <>
func.func @whole(%x: tensor<1x3x3x2xi8>) -> tensor<1x1x1x1xi8> {
  %w = crimp.constant @w : tensor<1x3x3x2xi8>
  %y = layer.conv %x, %w y <size = 3> x <size = 3> range <>
         {bias = array<i32: 0>, multipliers = array<i32: 1073741824>, shifts = array<i32: -3>}
         : (tensor<1x3x3x2xi8>, tensor<1x3x3x2xi8>) -> tensor<1x1x1x1xi8>
  return %y : tensor<1x1x1x1xi8>
}

// -----

// Layers along one row run down a column, with no reshape left between them.

crimp.buffer @w align 4 = dense<1> : tensor<6xi8>

// CHECK-LABEL: @row
// CHECK: %[[CONV:.*]] = layer.conv {{.*}} y <size = 3, padding = 1> x <> {{.*}} -> tensor<1x8x1x1xi8>
// CHECK-NEXT: %[[POOL:.*]] = layer.pool %[[CONV]] y <size = 2, stride = 2> x <>
// CHECK-NEXT: layer.reshape %[[POOL]] : (tensor<1x4x1x1xi8>) -> tensor<1x1x4x1xi8>
func.func @row(%x: tensor<1x1x8x2xi8>) -> tensor<1x1x4x1xi8> {
  %w = crimp.constant @w : tensor<1x1x3x2xi8>
  %y = layer.conv %x, %w y <> x <size = 3, padding = 1> range <>
         {bias = array<i32: 0>, multipliers = array<i32: 1073741824>, shifts = array<i32: -3>}
         : (tensor<1x1x8x2xi8>, tensor<1x1x3x2xi8>) -> tensor<1x1x8x1xi8>
  %z = layer.pool %y y <> x <size = 2, stride = 2> range <> : (tensor<1x1x8x1xi8>) -> tensor<1x1x4x1xi8>
  return %z : tensor<1x1x4x1xi8>
}

// -----

// With equal scales, a sum is linear.

// CHECK-LABEL: @sum
// CHECK: layer.binary add_linear %arg0, %arg1
func.func @sum(%a: tensor<4xi8>, %b: tensor<4xi8>) -> tensor<4xi8> {
  %y = layer.binary add %a, %b range <>
         {multipliers = array<i32: 1073741824, 1073741824, 1073741824>, shifts = array<i32: 0, 0, -18>}
         : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// -----

// expected-error @below {{expected one function of layers; run convert-tfl-to-layer}}
module {}

// -----

func.func @computed(%x: tensor<1x1x1x1xi8>) {
  // expected-error @below {{expected constant weights that are not laid out yet}}
  %y = layer.conv %x, %x y <> x <> range <>
         {bias = array<i32: 0>, multipliers = array<i32: 1>, shifts = array<i32: 0>}
         : (tensor<1x1x1x1xi8>, tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8>
  return
}
