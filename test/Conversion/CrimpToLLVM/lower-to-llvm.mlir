// RUN: crimp-opt %s --crimp-lower-to-arena | FileCheck %s --check-prefix=ARENA
// RUN: crimp-opt %s --crimp-lower-to-arena | crimp-opt --crimp-lower-to-llvm=index-bitwidth=32 \
// RUN:   | FileCheck %s --implicit-check-not=malloc --implicit-check-not=crimp.buffer

crimp.buffer @stream align 16 = dense<80> : tensor<32xi8>
crimp.buffer @table align 16 = dense<[0, 1, 0, 0, 1, -15, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7]> : tensor<18xi8>

// Fusing the three would need all their weights at once. One activation on each
// side and one decoded tensor are the most that is live.
// ARENA-LABEL: func.func @main
// ARENA-SAME: crimp.arena_bytes = 768
// ARENA: func.func private @generic.0({{.*}} {llvm.noalias}

// CHECK: llvm.func @main(%[[CALL:[^:]*]]: !llvm.ptr, %{{.*}}: !llvm.ptr, %{{.*}}: !llvm.ptr, %{{.*}}: !llvm.ptr)
// CHECK: %[[FETCH:.*]] = llvm.load %[[CALL]]
// CHECK: llvm.call %[[FETCH]](%[[CALL]], {{.*}}) : !llvm.ptr, (!llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
func.func @main(%x: tensor<256xi8>) -> tensor<256xi8> {
  %stream = crimp.constant @stream : tensor<32xui8>
  %table = crimp.constant @table : tensor<18xui8>
  %u = crimp.decode(%stream, %table) : (tensor<32xui8>, tensor<18xui8>) -> tensor<256xi8>
  %a = tosa.bitwise_xor %x, %u : (tensor<256xi8>, tensor<256xi8>) -> tensor<256xi8>
  %v = crimp.decode(%stream, %table) : (tensor<32xui8>, tensor<18xui8>) -> tensor<256xi8>
  %b = tosa.bitwise_or %a, %v : (tensor<256xi8>, tensor<256xi8>) -> tensor<256xi8>
  %w = crimp.decode(%stream, %table) : (tensor<32xui8>, tensor<18xui8>) -> tensor<256xi8>
  %c = tosa.bitwise_and %b, %w : (tensor<256xi8>, tensor<256xi8>) -> tensor<256xi8>
  return %c : tensor<256xi8>
}
