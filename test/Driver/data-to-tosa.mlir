// RUN: crimp-opt %s --crimp-data-to-tosa | FileCheck %s --implicit-check-not=crimp.

// CHECK-LABEL: func.func @constants() -> tensor<2xi8>
// CHECK-NEXT: %[[BIAS:.+]] = "tosa.const"() <{values = dense<[5, -3]>
// CHECK-NEXT: return %[[BIAS]]
crimp.buffer @b align 16 = dense<[5, -3]> : tensor<2xi8>
crimp.named_data "bias" = @b align 16
  layout {scalar_type = 1, sizes = array<i32: 2>, dim_order = array<i8: 0>}
