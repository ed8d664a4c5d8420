// RUN: crimp-opt %s --split-input-file --crimp-compress-tosa=codecs=none -o %t
// RUN: crimp-opt %t --split-input-file --crimp-decompress-tosa | FileCheck %s
// RUN: FileCheck %s --check-prefix=STORED < %t

// A chain folds into one constant, and takes its shapes with it.
// CHECK-LABEL: func @chain
// CHECK-NEXT: %[[W:.*]] = "tosa.const"() <{values = dense<{{\[}}[4, 1], [5, 2], [6, 3]]> : tensor<3x2xi16>}>
// CHECK-NEXT: return %[[W]]
// STORED-LABEL: func @chain
// STORED-NEXT: crimp.constant {{.*}} name = "w"
func.func @chain() -> tensor<3x2xi16> {
  %w = "tosa.const"() <{values = dense_resource<w> : tensor<6xi16>}> : () -> tensor<6xi16>
  %shape = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %w, %shape : (tensor<6xi16>, !tosa.shape<2>) -> tensor<2x3xi16>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x3xi16>) -> tensor<3x2xi16>
  %2 = tosa.reverse %1 {axis = 1 : i32} : (tensor<3x2xi16>) -> tensor<3x2xi16>
  %3 = tosa.identity %2 : (tensor<3x2xi16>) -> tensor<3x2xi16>
  return %3 : tensor<3x2xi16>
}
{-# dialect_resources: { builtin: { w: "0x02000000010002000300040005000600" } } #-}

// -----

// This permutation is not its own inverse.
// CHECK-LABEL: func @rotation
// CHECK-NEXT: dense<{{\[\[}}[0, 6], [1, 7], [2, 8]], {{\[}}[3, 9], [4, 10], [5, 11]]]>
func.func @rotation() -> tensor<2x3x2xi8> {
  %w = arith.constant dense<[[[0, 1, 2], [3, 4, 5]], [[6, 7, 8], [9, 10, 11]]]> : tensor<2x2x3xi8>
  %0 = tosa.transpose %w {perms = array<i32: 1, 2, 0>} : (tensor<2x2x3xi8>) -> tensor<2x3x2xi8>
  return %0 : tensor<2x3x2xi8>
}

// -----

// Slices that share a constant fold, since together they are no larger.
// CHECK-LABEL: func @slices
// CHECK-DAG: %[[LEFT:.*]] = "tosa.const"() <{values = dense<{{\[}}[1, 2], [5, 6]]>
// CHECK-DAG: %[[RIGHT:.*]] = "tosa.const"() <{values = dense<{{\[}}[3, 4], [7, 8]]>
// CHECK-NEXT: return %[[LEFT]], %[[RIGHT]]
func.func @slices() -> (tensor<2x2xi8>, tensor<2x2xi8>) {
  %w = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi8>
  %left = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %right = tosa.const_shape {values = dense<[0, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.slice %w, %left, %size : (tensor<2x4xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xi8>
  %1 = tosa.slice %w, %right, %size : (tensor<2x4xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xi8>
  return %0, %1 : tensor<2x2xi8>, tensor<2x2xi8>
}

// -----

// Two equal transposes of one constant are stored once.
// CHECK-LABEL: func @shared
// CHECK-NOT: tosa.transpose
// STORED-LABEL: func @shared
// STORED-NEXT: crimp.constant @[[BUFFER:[a-z0-9]*]]
// STORED-NEXT: crimp.constant @[[BUFFER]]
func.func @shared() -> (tensor<2x2xi8>, tensor<2x2xi8>) {
  %w = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %0 = tosa.transpose %w {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  %1 = tosa.transpose %w {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  return %0, %1 : tensor<2x2xi8>, tensor<2x2xi8>
}

// -----

// Folding this transpose would store tied weights twice. A reshape is free.
// CHECK-LABEL: func @tied
// CHECK-NOT: tosa.reshape
// CHECK: tosa.transpose
// CHECK-NOT: tosa.reshape
// STORED-LABEL: func @tied
// STORED-NEXT: crimp.constant @[[BUFFER:[a-z0-9]*]] {{.*}} tensor<4xi8>
// STORED-NEXT: crimp.constant @[[BUFFER]] {{.*}} tensor<2x2xi8>
func.func @tied() -> (tensor<4xi8>, tensor<2x2xi8>) {
  %w = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %shape = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %w, %shape : (tensor<2x2xi8>, !tosa.shape<1>) -> tensor<4xi8>
  %1 = tosa.transpose %w {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  return %0, %1 : tensor<4xi8>, tensor<2x2xi8>
}

// -----

// What widens or repeats weights stays, and so does a result of unknown shape.
// CHECK-LABEL: func @kept
// CHECK: tosa.cast
// CHECK: tosa.tile
// CHECK: tosa.identity
func.func @kept() -> (tensor<2xf32>, tensor<8xf16>, tensor<?xf16>) {
  %w = arith.constant dense<[1.0, 2.0]> : tensor<2xf16>
  %times = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.cast %w : (tensor<2xf16>) -> tensor<2xf32>
  %1 = tosa.tile %w, %times : (tensor<2xf16>, !tosa.shape<1>) -> tensor<8xf16>
  %2 = tosa.identity %w : (tensor<2xf16>) -> tensor<?xf16>
  return %0, %1, %2 : tensor<2xf32>, tensor<8xf16>, tensor<?xf16>
}

// -----

// A transposed convolution becomes a plain one, with its kernel turned round.
// CHECK-LABEL: func @transpose_conv2d
// CHECK: %[[W:.*]] = "tosa.const"() <{values = dense<{{\[\[\[}}[4], [3]], {{\[}}[2], [1]]]]>
// CHECK-NOT: tosa.reverse
// CHECK: tosa.conv2d %arg0, %[[W]]
func.func @transpose_conv2d(%x: tensor<1x2x2x1xi8>, %b: tensor<1xi32>) -> tensor<1x3x3x1xi32> {
  %w = arith.constant dense<[[[[1], [2]], [[3], [4]]]]> : tensor<1x2x2x1xi8>
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.transpose_conv2d %x, %w, %b, %z, %z {acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x3x1xi32>
  return %y : tensor<1x3x3x1xi32>
}

// -----

// With a stride, the kernel is split into one for each phase.
// CHECK-LABEL: func @strided
// CHECK: %[[W:.*]] = "tosa.const"() <{values = dense<{{.*}}1{{.*}}2{{.*}}3{{.*}}4{{.*}}> : tensor<4x1x1x1xi8>
// CHECK: tosa.conv2d %{{.*}}, %[[W]]
func.func @strided(%x: tensor<1x2x2x1xi8>, %b: tensor<1xi32>) -> tensor<1x4x4x1xi32> {
  %w = arith.constant dense<[[[[1], [2]], [[3], [4]]]]> : tensor<1x2x2x1xi8>
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.transpose_conv2d %x, %w, %b, %z, %z {acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x1xi32>
  return %y : tensor<1x4x4x1xi32>
}
