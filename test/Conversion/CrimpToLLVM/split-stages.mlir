// RUN: crimp-opt %s --split-input-file --crimp-split-stages=count=2 --verify-diagnostics | FileCheck %s

// %x reaches the second stage through the first, %late goes straight there, and
// each stage has the constant.
// CHECK-LABEL: func @main
// CHECK-SAME: (%[[X:.*]]: tensor<64xf32>, %[[LATE:.*]]: tensor<64xf32>, %[[UNUSED:.*]]: tensor<1xi8>)
// CHECK-NEXT: %[[FIRST:.*]]:2 = call @main_stage0(%[[X]], %[[UNUSED]])
// CHECK-NEXT: %[[SECOND:.*]] = call @main_stage1(%[[FIRST]]#0, %[[FIRST]]#1, %[[LATE]])
// CHECK-NEXT: return %[[SECOND]]
// CHECK: func private @main_stage0
// CHECK-NEXT: tosa.const
// CHECK-NEXT: tosa.add
// CHECK-NEXT: tosa.exp
// CHECK-NEXT: tosa.abs
// CHECK: func private @main_stage1
// CHECK-NEXT: tosa.sub
// CHECK-NEXT: tosa.maximum
// CHECK-NEXT: tosa.const
func.func @main(%x: tensor<64xf32>, %late: tensor<64xf32>, %unused: tensor<1xi8>) -> tensor<64xf32> {
  %one = "tosa.const"() {values = dense<1.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %a = tosa.add %x, %one : (tensor<64xf32>, tensor<1xf32>) -> tensor<64xf32>
  %b = tosa.exp %a : (tensor<64xf32>) -> tensor<64xf32>
  %c = tosa.abs %b : (tensor<64xf32>) -> tensor<64xf32>
  %d = tosa.sub %c, %x : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %e = tosa.maximum %d, %late : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %f = tosa.minimum %e, %one : (tensor<64xf32>, tensor<1xf32>) -> tensor<64xf32>
  return %f : tensor<64xf32>
}

// -----

// expected-error @+1 {{@short cannot be cut into 2 stages, but only into 1}}
func.func @short(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
