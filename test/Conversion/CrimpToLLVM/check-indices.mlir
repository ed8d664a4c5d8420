// RUN: crimp-opt %s --crimp-check-indices | FileCheck %s

// CHECK-LABEL: func @gather
// CHECK: scf.for
// CHECK: %[[INDEX:.*]] = tensor.extract %arg1
// CHECK: %[[WIDE:.*]] = arith.extsi %[[INDEX]]
// CHECK: %[[ROWS:.*]] = arith.constant 100 : i64
// CHECK: %[[INSIDE:.*]] = arith.cmpi ult, %[[WIDE]], %[[ROWS]]
// CHECK: cf.assert %[[INSIDE]]
// CHECK: tosa.gather
func.func @gather(%table: tensor<1x100x8xf32>, %tokens: tensor<1x2xi32>) -> tensor<1x2x8xf32> {
  %rows = tosa.gather %table, %tokens : (tensor<1x100x8xf32>, tensor<1x2xi32>) -> tensor<1x2x8xf32>
  return %rows : tensor<1x2x8xf32>
}

// Both ends of a slice are checked, and only on the axis that moves.
// CHECK-LABEL: func @slice
// CHECK-COUNT-2: cf.assert
// CHECK-NEXT: tensor.extract_slice
func.func @slice(%table: tensor<100x8xf32>, %first: index) -> tensor<3x8xf32> {
  %rows = tensor.extract_slice %table[%first, 0] [3, 8] [1, 1] : tensor<100x8xf32> to tensor<3x8xf32>
  return %rows : tensor<3x8xf32>
}
