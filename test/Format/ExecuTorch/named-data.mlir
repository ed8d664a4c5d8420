// RUN: crimp-opt %s --crimp-pack | FileCheck %s --check-prefix=PACKED
// RUN: crimp-opt %s --crimp-pack | crimp-translate --export-ptd -o %t.ptd
// RUN: crimp-translate --import-ptd %t.ptd | FileCheck %s
// The shared segment is last, at the least common multiple of 128, 48 and 4096.
// RUN: wc -c < %t.ptd | FileCheck %s --check-prefix=SIZE
// SIZE: 12292

// PACKED-COUNT-1: crimp.buffer
// PACKED-NOT: crimp.buffer
crimp.buffer @a align 1 = dense<[1, 2, 3, 4]> : tensor<4xi8>
crimp.buffer @b align 1 = dense<[1, 2, 3, 4]> : tensor<4xi8>
crimp.buffer @unused align 1 = dense<9> : tensor<4xi8>

// Every key survives, with its own layout.
// CHECK: crimp.named_data "bytes" = [[SHARED:@[a-z0-9]+]] align {{[0-9]+$}}
// CHECK-NEXT: crimp.named_data "word" = [[SHARED]] {{.*}} scalar_type = 3
crimp.named_data "bytes" = @a align 48
crimp.named_data "word" = @b align 4096
  layout {scalar_type = 3, sizes = array<i32: 1>, dim_order = array<i8: 0>}

// Safetensors has no room for the bytes past a layout's end.
// RUN: sed 's/scalar_type = 3,/scalar_type = 2,/' %s | not crimp-translate --export-safetensors 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: the key "word", which is longer than its layout
