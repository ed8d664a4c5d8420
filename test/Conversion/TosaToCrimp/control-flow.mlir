// RUN: crimp-opt %s --crimp-compress-tosa -o %t
// RUN: FileCheck %s < %t
// RUN: crimp verify %s %t

// Compressed IR can be compressed again, or made plain.
// RUN: crimp-opt %t --crimp-compress-tosa | FileCheck %s
// RUN: crimp-opt %t --crimp-compress-tosa=codecs=none | FileCheck %s --check-prefix=PLAIN --implicit-check-not=crimp.decode
// PLAIN-COUNT-6: crimp.constant

!t = tensor<1024xi32>

// Each decode stands in the region of its reader, wherever the constant does.
// CHECK-LABEL: func @branches
// CHECK: %[[PASSED:.*]] = crimp.decode
// CHECK-NEXT: tosa.cond_if %arg0 (%{{.*}} = %[[PASSED]])
// CHECK: %[[OUTER:.*]] = crimp.decode
// CHECK-NEXT: tosa.add %{{.*}}, %[[OUTER]]
// CHECK: else
// CHECK: %[[INNER:.*]] = crimp.decode
// CHECK-NEXT: tosa.yield %[[INNER]]
func.func @branches(%c: tensor<i1>) -> !t {
  %passed = arith.constant dense<1> : !t
  %outer = arith.constant dense<2> : !t
  %y = tosa.cond_if %c (%a = %passed) : tensor<i1> (!t) -> !t {
  ^bb0(%a: !t):
    %0 = tosa.add %a, %outer : (!t, !t) -> !t
    tosa.yield %0 : !t
  } else {
  ^bb0(%a: !t):
    %inner = arith.constant dense<3> : !t
    tosa.yield %inner : !t
  }
  return %y : !t
}

// CHECK-LABEL: func @loop
// CHECK: %[[START:.*]] = crimp.decode
// CHECK-NEXT: tosa.while_loop (%{{.*}} = %[[START]])
// CHECK: do
// CHECK: %[[STEP:.*]] = crimp.decode
// CHECK-NEXT: tosa.add %{{.*}}, %[[STEP]]
// CHECK: %[[RETURNED:.*]] = crimp.decode
// CHECK-NEXT: return %{{.*}}, %[[RETURNED]]
func.func @loop(%go: tensor<i1>) -> (!t, !t) {
  %start = arith.constant dense<4> : !t
  %step = arith.constant dense<5> : !t
  %returned = arith.constant dense<6> : !t
  %y = tosa.while_loop (%a = %start) : (!t) -> !t {
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%a: !t):
    %0 = tosa.add %a, %step : (!t, !t) -> !t
    tosa.yield %0 : !t
  }
  return %y, %returned : !t, !t
}
