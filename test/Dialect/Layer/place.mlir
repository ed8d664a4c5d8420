// RUN: crimp-opt %s --split-input-file --verify-diagnostics --layer-place | FileCheck %s

// An element-wise layer overwrites an input that nothing reads later, and a
// reshape has no place of its own.

// CHECK-LABEL: @in_place
// CHECK-SAME: layer.arena_bytes = 64 : i64, layer.input_offsets = array<i64: 0>
// CHECK-NEXT: layer.reshape %arg0 :
// CHECK-NEXT: layer.convert {{.*}}layer.offset = 0 :
func.func @in_place(%x: tensor<8x8xi8>) -> tensor<64xui8> {
  %flat = layer.reshape %x : (tensor<8x8xi8>) -> tensor<64xi8>
  %y = layer.convert %flat : (tensor<64xi8>) -> tensor<64xui8>
  return %y : tensor<64xui8>
}

// -----

// CHECK-LABEL: @still_needed
// CHECK-SAME: layer.arena_bytes = 128 :
func.func @still_needed(%x: tensor<64xi8>) -> (tensor<64xi8>, tensor<64xui8>) {
  %y = layer.convert %x : (tensor<64xi8>) -> tensor<64xui8>
  return %x, %y : tensor<64xi8>, tensor<64xui8>
}

// -----

// Between layers that take turns lie only a few rows. Whole, the floats alone
// would take 16,384 bytes.

// CHECK-LABEL: @turns
// CHECK-SAME: layer.arena_bytes = {{4[0-9][0-9][0-9]}} :
func.func @turns(%x: tensor<1x64x16x4xi8>) -> tensor<1x64x16x4xi8> {
  %y = layer.convert %x {layer.stage = 0} : (tensor<1x64x16x4xi8>) -> tensor<1x64x16x4xf32>
  %z = layer.convert %y {layer.stage = 0} : (tensor<1x64x16x4xf32>) -> tensor<1x64x16x4xi8>
  return %z : tensor<1x64x16x4xi8>
}

// -----

func.func @no_rows(%x: tensor<64xi8>) -> tensor<64xi8> {
  // expected-error @below {{cannot take turns with the rest of stage 0}}
  %y = layer.convert %x {layer.stage = 0} : (tensor<64xi8>) -> tensor<64xf32>
  %z = layer.convert %y {layer.stage = 0} : (tensor<64xf32>) -> tensor<64xi8>
  return %z : tensor<64xi8>
}
