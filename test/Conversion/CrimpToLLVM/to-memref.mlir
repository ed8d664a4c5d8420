// RUN: crimp-opt %s --split-input-file --convert-crimp-to-memref --verify-diagnostics | FileCheck %s

crimp.buffer @plain align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
crimp.buffer @stream align 16 = dense<80> : tensor<1xi8>
crimp.buffer @table align 16 = dense<[0, 1, 0, 0, 1, -15, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7]> : tensor<18xi8>

// Two decodes of one stream have one index, but an allocation each.
// CHECK-LABEL: func @fetches
// CHECK-SAME: (%[[X:.*]]: memref<4xi8>, %[[OUT:.*]]: memref<4xi8>)
// CHECK-SAME: crimp.constants = [{data = @plain, name = "bias", type = tensor<4xi8>},
// CHECK-SAME: {ancillary = @table, data = @stream, type = tensor<4xi8>}]
// CHECK: crimp.fetch 0 : memref<4xi8>
// CHECK: %[[FIRST:.*]] = memref.alloc
// CHECK: crimp.fetch 1 into %[[FIRST]]
// CHECK: %[[SECOND:.*]] = memref.alloc
// CHECK: crimp.fetch 1 into %[[SECOND]]
// CHECK: materialize_in_destination %{{.*}} in restrict writable %[[OUT]]
// CHECK-NEXT: return{{$}}
func.func @fetches(%x: tensor<4xi8>) -> tensor<4xi8> {
  %bias = crimp.constant @plain record <name = "bias"> : tensor<4xi8>
  %stream = crimp.constant @stream : tensor<1xui8>
  %table = crimp.constant @table : tensor<18xui8>
  %a = arith.addi %x, %bias : tensor<4xi8>
  %w = crimp.decode(%stream, %table) : (tensor<1xui8>, tensor<18xui8>) -> tensor<4xi8>
  %b = arith.addi %a, %w : tensor<4xi8>
  %v = crimp.decode(%stream, %table) : (tensor<1xui8>, tensor<18xui8>) -> tensor<4xi8>
  %c = arith.addi %b, %v : tensor<4xi8>
  return %c : tensor<4xi8>
}

// -----

crimp.buffer @outside align 16 external "w" size 4
func.func @external() -> tensor<4xi8> {
  // expected-error @+1 {{cannot compile tensor "w": it is opaque, external or mutable}}
  %w = crimp.constant @outside record <name = "w"> : tensor<4xi8>
  return %w : tensor<4xi8>
}

// -----

crimp.buffer @stream align 16 = dense<80> : tensor<1xi8>
crimp.buffer @table align 16 = dense<[0, 1, 0, 0, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7, 6, 8]> : tensor<20xi8>
func.func @channels() -> tensor<2x2xi8> {
  %stream = crimp.constant @stream : tensor<1xui8>
  %table = crimp.constant @table : tensor<20xui8>
  // expected-error @+1 {{crimp's runtime decodes neither channels nor zero points}}
  %w = crimp.decode(%stream, %table) channels [#crimp.channels<count = 2>]
         : (tensor<1xui8>, tensor<20xui8>) -> tensor<2x2xi8>
  return %w : tensor<2x2xi8>
}
