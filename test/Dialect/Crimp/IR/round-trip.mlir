// RUN: crimp-opt %s | crimp-opt | FileCheck %s
// RUN: crimp-opt %s --mlir-print-op-generic | crimp-opt | FileCheck %s
// RUN: crimp-opt %s --emit-bytecode | crimp-opt | FileCheck %s

// CHECK: module attributes {crimp.target = #crimp.target<name = "board", codecs = ["lut", "prune"], element_types = [i8, f32], alignment = 4,
// CHECK-SAME: costs = <buffer_bytes = 1, tensor_bytes = 2, decode_bytes = 3, pair_bytes = 4, setup_bytes = 5, lut_ps = 6, huffman_ps = 7, prune_ps = 8>>}
module attributes {crimp.target = #crimp.target<
    name = "board", codecs = ["lut", "prune"], element_types = [i8, f32], alignment = 4,
    costs = <buffer_bytes = 1, tensor_bytes = 2, decode_bytes = 3, pair_bytes = 4,
             setup_bytes = 5, lut_ps = 6, huffman_ps = 7, prune_ps = 8>>} {
  // CHECK: crimp.buffer @w align 16 = dense<[5, -3, 5, 0]> : tensor<4xi8>
  // CHECK: crimp.buffer @state mutable align 4 = dense<0> : tensor<2xi16>
  // CHECK: crimp.buffer @empty align 1 = dense<> : tensor<0xi8>
  // CHECK: crimp.buffer @mapped align 16 = dense_resource<bytes> : tensor<4xi8>
  crimp.buffer @w align 16 = dense<[5, -3, 5, 0]> : tensor<4xi8>
  crimp.buffer @state mutable align 4 = dense<0> : tensor<2xi16>
  crimp.buffer @empty align 1 = dense<> : tensor<0xi8>
  crimp.buffer @mapped align 16 = dense_resource<bytes> : tensor<4xi8>

  // CHECK-LABEL: func @constants
  func.func @constants() {
    // CHECK-NEXT: %[[W:.+]] = crimp.constant @w : tensor<2x2xi8>
    %w = crimp.constant @w : tensor<2x2xi8>
    // CHECK-NEXT: crimp.constant @w opaque : tensor<100xi8>
    %sparse = crimp.constant @w opaque : tensor<100xi8>
    // CHECK-NEXT: crimp.constant @w skipped "too small" : tensor<f32>
    %scalar = crimp.constant @w skipped "too small" : tensor<f32>
    // CHECK-NEXT: crimp.constant @w record <index = 1, name = "w"> channels <count = 2> plan <codec = huffman> : tensor<2x2xi8>
    %all = crimp.constant @w record <index = 1, name = "w"> channels <count = 2> plan <codec = huffman> : tensor<2x2xi8>
    // CHECK-NEXT: crimp.keep %[[W]] : tensor<2x2xi8>
    crimp.keep %w : tensor<2x2xi8>
    return
  }

  // Index 0 differs from no index, and an empty name from no name.
  // CHECK-LABEL: func @records
  // CHECK-SAME: {crimp.record = #crimp.record<index = 0>}
  func.func @records(%x: tensor<i8> {crimp.record = #crimp.record<index = 0>}) {
    // CHECK-NEXT: record <> :
    %0 = crimp.constant @w record <> : tensor<4xi8>
    // CHECK-NEXT: record <name = ""> :
    %1 = crimp.constant @w record <name = ""> : tensor<4xi8>
    // CHECK-NEXT: record <index = 7, name = "a\22b", fields = {has_rank = true}> :
    %2 = crimp.constant @w record <fields = {has_rank = true}, name = "a\"b", index = 7> : tensor<4xi8>
    // CHECK-NEXT: record <fields = {values = dense_resource<inner> : tensor<2xi8>}> :
    %3 = crimp.constant @w record <fields = {values = dense_resource<inner> : tensor<2xi8>}> : tensor<4xi8>
    return
  }

  // CHECK-LABEL: func @channels_and_plans
  func.func @channels_and_plans() {
    // CHECK-NEXT: channels <axis = 1, count = 2, zero_points = [4, -1]> :
    %0 = crimp.constant @w channels <axis = 1, count = 2, zero_points = [4, -1]> : tensor<2x2xi8>
    // CHECK-NEXT: plan <codec = lut, width = 7, per_channel = true> :
    %1 = crimp.constant @w plan <codec = lut, width = 7, per_channel = true> : tensor<4xi8>
    // CHECK-NEXT: plan <codec = huffman, table = 0, slice = 2> :
    %2 = crimp.constant @w plan <codec = huffman, table = 0, slice = 2> : tensor<4xi8>
    // CHECK-NEXT: channels <> plan <codec = prune> :
    %3 = crimp.constant @w channels <axis = 0, count = 1> plan <codec = prune, slice = 0> : tensor<4xi8>
    return
  }

  // CHECK-LABEL: func @decodes
  // CHECK-SAME: (%[[S:.+]]: tensor<4xui8>, %[[T:.+]]: tensor<24xui8>)
  func.func @decodes(%s: tensor<4xui8>, %t: tensor<24xui8>) {
    // CHECK-NEXT: crimp.decode(%[[S]], %[[T]]) : (tensor<4xui8>, tensor<24xui8>) -> tensor<6xi8>
    %0 = crimp.decode(%s, %t) : (tensor<4xui8>, tensor<24xui8>) -> tensor<6xi8>
    // CHECK-NEXT: :2 = crimp.decode(%[[S]], %[[T]], %[[S]], %[[T]])
    // CHECK-SAME: channels [#crimp.channels<count = 2>, #crimp.channels<>] records [#crimp.record<index = 3>, #crimp.record<>]
    // CHECK-SAME: -> (tensor<2x3xi8>, tensor<6xf32>)
    %1:2 = crimp.decode(%s, %t, %s, %t)
        records [#crimp.record<index = 3>, #crimp.record<>]
        channels [#crimp.channels<count = 2>, #crimp.channels<>]
        : (tensor<4xui8>, tensor<24xui8>, tensor<4xui8>, tensor<24xui8>) -> (tensor<2x3xi8>, tensor<6xf32>)
    return
  }
}

// CHECK-DAG: bytes: "0x0100000001020304"
// CHECK-DAG: inner: "0x010000000A0B"
{-#
  dialect_resources: {builtin: {bytes: "0x0100000001020304", inner: "0x010000000A0B"}}
#-}
