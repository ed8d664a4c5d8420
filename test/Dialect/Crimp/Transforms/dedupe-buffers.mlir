// RUN: crimp-opt %s --split-input-file --crimp-dedupe-buffers | FileCheck %s --implicit-check-not=@copy

// Bytes decide, not types. The first stays, with the strictest alignment, and
// references from metadata follow too.
// CHECK: crimp.buffer @first align 16
// CHECK-NEXT: crimp.buffer @other align 4
// CHECK-LABEL: func @merged
// CHECK-NEXT: crimp.constant @first : tensor<2xi16>
// CHECK: tfl.model {metadata = [{buffer = @first}]}
crimp.buffer @first align 4 = dense<1> : tensor<4xi8>
crimp.buffer @copy align 16 = dense<257> : tensor<2xi16>
crimp.buffer @other align 4 = dense<1> : tensor<5xi8>
func.func @merged() {
  %0 = crimp.constant @copy : tensor<2xi16>
  return
}
tfl.model {metadata = [{buffer = @copy}]}

// -----

// A write through one must not show through another.
// CHECK-LABEL: crimp.buffer @state mutable
// CHECK-NEXT: crimp.buffer @zeros align
// CHECK-NEXT: crimp.buffer @more_state mutable
crimp.buffer @state mutable align 16 = dense<0> : tensor<4xi8>
crimp.buffer @zeros align 16 = dense<0> : tensor<4xi8>
crimp.buffer @more_state mutable align 16 = dense<0> : tensor<4xi8>
