// RUN: crimp-opt %s --crimp-prune-buffers | FileCheck %s --implicit-check-not=@dead

// CHECK: crimp.buffer @read
// CHECK-NEXT: crimp.buffer @kept
// CHECK-NEXT: crimp.buffer @metadata
// CHECK-NEXT: crimp.buffer @in_record
crimp.buffer @read align 16 = dense<1> : tensor<4xi8>
crimp.buffer @dead_unnamed align 16 = dense<2> : tensor<4xi8>
crimp.buffer @dead_with_constant align 16 = dense<3> : tensor<4xi8>
crimp.buffer @kept align 16 = dense<4> : tensor<4xi8>
crimp.buffer @metadata align 16 = dense<5> : tensor<4xi8>
crimp.buffer @in_record align 16 = dense<> : tensor<0xi8>

// CHECK-LABEL: func @main
// CHECK-NEXT: crimp.constant @read
// CHECK-NEXT: crimp.constant @kept
func.func @main(%x: tensor<i8> {crimp.record = #crimp.record<fields = {buffer = @in_record}>}) -> tensor<4xi8> {
  %read = crimp.constant @read : tensor<4xi8>
  %dead = crimp.constant @dead_with_constant : tensor<4xi8>
  %kept = crimp.constant @kept : tensor<4xi8>
  crimp.keep %kept : tensor<4xi8>
  return %read : tensor<4xi8>
}
tfl.model {metadata_buffer = [@metadata]}
