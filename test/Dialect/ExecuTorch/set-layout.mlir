// RUN: crimp-opt %s --et-set-layout=constant-alignment=2 | FileCheck %s

// No constant is aligned to less than its widest element.
// CHECK: crimp.buffer @bytes align 2
// CHECK: crimp.buffer @floats align 4
// CHECK: crimp.buffer @both align 8
crimp.buffer @bytes align 16 = dense<1> : tensor<3xi8>
crimp.buffer @floats align 16 = dense<2> : tensor<8xi8>
crimp.buffer @both align 16 = dense<3> : tensor<8xi8>
func.func @main() {
  %0 = crimp.constant @bytes : tensor<3xi8>
  %1 = crimp.constant @floats : tensor<2xf32>
  %2 = crimp.constant @both : tensor<1xi64>
  %3 = crimp.constant @both : tensor<8xi8>
  return
}
