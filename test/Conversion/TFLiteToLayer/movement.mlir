// RUN: crimp-opt %s --convert-tfl-to-layer --split-input-file | FileCheck %s

// Padding repeats the zero point, and an image keeps its four axes.
#q = #crimp.record<name = "q", fields = {quantization = {scale = array<f32: 1.0>, zero_point = array<i64: -5>}}>
crimp.buffer @margins align 16 = dense<[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi8>
// CHECK-LABEL: func.func @pad
// CHECK: sizes = [1, 2, 2, 3], from_strides = [12, 6, 3, 1], to = 15, to_strides = [36, 12, 3, 1]>], fill = -5
func.func @pad(%x: tensor<1x2x2x3xi8> {crimp.record = #q}) -> tensor<1x3x4x3xi8> {
  %margins = crimp.constant @margins : tensor<4x2xi32>
  %y = tfl.op "PAD"(%x, %margins) records [#q] : (tensor<1x2x2x3xi8>, tensor<4x2xi32>) -> tensor<1x3x4x3xi8>
  return %y : tensor<1x3x4x3xi8>
}

// -----

// Row 1, backwards in steps of two.
crimp.buffer @begin align 16 = dense<[1, 0, 0, 0, 0, 0, 0, 0]> : tensor<8xi8>
crimp.buffer @steps align 16 = dense<[1, 0, 0, 0, -2, -1, -1, -1]> : tensor<8xi8>
// CHECK-LABEL: func.func @strided_slice
// CHECK: %[[ROW:.*]] = layer.copy %arg0 {{.*}}sizes = [1, 3], from = 9, from_strides = [5, -2]
// CHECK: layer.reshape %[[ROW]] : (tensor<1x3xf32>) -> tensor<3xf32>
func.func @strided_slice(%x: tensor<2x5xf32>) -> tensor<3xf32> {
  %begin = crimp.constant @begin : tensor<2xi32>
  %steps = crimp.constant @steps : tensor<2xi32>
  %y = tfl.op "STRIDED_SLICE"(%x, %begin, %begin, %steps)
      fields {builtin_options = {begin_mask = 2, end_mask = 2, shrink_axis_mask = 1}}
      : (tensor<2x5xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// Only the parts that are read are copied.
// CHECK-LABEL: func.func @unpack_and_pack
// CHECK-NEXT: layer.copy %arg0 {{.*}}sizes = [2, 1], from = 2, from_strides = [3, 1]
// CHECK-NEXT: %[[PART:.*]] = layer.reshape
// CHECK-NEXT: layer.copy %[[PART]], %[[PART]] {{.*}}to_strides = [2, 1]>, {{.*}}to = 2, to_strides = [2, 1]>
func.func @unpack_and_pack(%x: tensor<2x3xi16>) -> tensor<2x2xi16> {
  %parts:3 = tfl.op "UNPACK"(%x) fields {builtin_options = {num = 3, axis = -1}}
      : (tensor<2x3xi16>) -> (tensor<2xi16>, tensor<2xi16>, tensor<2xi16>)
  %y = tfl.op "PACK"(%parts#2, %parts#2) fields {builtin_options = {values_count = 2}}
      : (tensor<2xi16>, tensor<2xi16>) -> tensor<2x2xi16>
  return %y : tensor<2x2xi16>
}

// -----

// A reshape goes by its result's shape, so the arithmetic for it is dead.
// CHECK-LABEL: func.func @reshape
// CHECK-NEXT: layer.reshape %arg0
// CHECK-NEXT: return
func.func @reshape(%x: tensor<2x3xi8>) -> tensor<3x2xi8> {
  %shape = tfl.op "SHAPE"(%x) : (tensor<2x3xi8>) -> tensor<2xi32>
  %y = tfl.op "RESHAPE"(%x, %shape) : (tensor<2x3xi8>, tensor<2xi32>) -> tensor<3x2xi8>
  return %y : tensor<3x2xi8>
}

// -----

// An output has to lie in the arena.
crimp.buffer @c align 16 = dense<[1, 2]> : tensor<2xi8>
// CHECK-LABEL: func.func @constant_output
// CHECK: %[[COPY:.*]] = layer.copy
// CHECK: return %[[COPY]]
func.func @constant_output() -> tensor<2xi8> {
  %c = crimp.constant @c : tensor<2xi8>
  return %c : tensor<2xi8>
}
