// RUN: crimp-opt %s --split-input-file --crimp-encode --crimp-prune-buffers | FileCheck %s

// The stream and ancillary data are uint8 without quantization, and named after
// the original. The decoded tensor keeps the whole record.
// CHECK-LABEL: func @records
// CHECK-NEXT: %[[S:.+]] = crimp.constant @{{.+}} record <name = "w_encoded"> : tensor<{{[0-9]+}}xui8>
// CHECK-NEXT: %[[T:.+]] = crimp.constant @{{.+}} record <name = "w_ancillary"> : tensor<{{[0-9]+}}xui8>
// CHECK-NEXT: %[[W:.+]] = crimp.decode(%[[S]], %[[T]]) channels [#crimp.channels<count = 2>]
// CHECK-SAME: records [#crimp.record<index = 3, name = "w", fields = {quantization = {scale = array<f32: 1.000000e+00, 2.000000e+00>, zero_point = array<i64: 0, 0>}}>]
// CHECK-NEXT: return %[[W]] : tensor<2x2xi8>
crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @records() -> tensor<2x2xi8> {
  %w = crimp.constant @w
      record <index = 3, name = "w", fields = {quantization = {scale = array<f32: 1.0, 2.0>, zero_point = array<i64: 0, 0>}}>
      channels <count = 2> plan <codec = lut, width = 1, per_channel = true> : tensor<2x2xi8>
  return %w : tensor<2x2xi8>
}

// -----

// No name is made up for an unnamed tensor, and an unplanned one stays plain.
// CHECK-LABEL: func @unnamed
// CHECK-COUNT-2: crimp.constant @{{[a-z0-9]+}} : tensor<{{[0-9]+}}xui8>
// CHECK-NEXT: %[[A:.+]] = crimp.decode
// CHECK-NEXT: %[[B:.+]] = crimp.constant @b : tensor<4xi8>
// CHECK-NEXT: return %[[A]], %[[B]]
!t = tensor<4xi8>
crimp.buffer @a align 16 = dense<1> : !t
crimp.buffer @b align 16 = dense<2> : !t
func.func @unnamed() -> (!t, !t) {
  %a = crimp.constant @a plan <codec = huffman> : !t
  %b = crimp.constant @b : !t
  return %a, %b : !t, !t
}

// -----

// Equal ancillary data is one tensor within a subgraph, and one buffer across
// subgraphs.
// CHECK-LABEL: func @equal_tables
// CHECK: %[[T:.+]] = crimp.constant @[[TABLE:ancillary[0-9]+]]
// CHECK-NEXT: crimp.decode(%{{.+}}, %[[T]])
// CHECK-NEXT: %[[S:.+]] = crimp.constant @stream
// CHECK-NEXT: crimp.decode(%[[S]], %[[T]])
// CHECK: func @other_subgraph
// CHECK: crimp.constant @[[TABLE]] :
!t = tensor<4xi8>
crimp.buffer @a align 16 = dense<[1, 2, 2, 2]> : !t
crimp.buffer @b align 16 = dense<[1, 1, 2, 2]> : !t
crimp.buffer @c align 16 = dense<[1, 1, 1, 2]> : !t
func.func @equal_tables() -> (!t, !t) {
  %a = crimp.constant @a plan <codec = lut, width = 1> : !t
  %b = crimp.constant @b plan <codec = lut, width = 1> : !t
  return %a, %b : !t, !t
}
func.func @other_subgraph() -> !t {
  %c = crimp.constant @c plan <codec = lut, width = 1> : !t
  return %c : !t
}

// -----

// Aliases that encode alike share a buffer again.
// CHECK-LABEL: func @alike_aliases
// CHECK: crimp.constant @[[STREAM:.+]] record <name = "a_encoded">
// CHECK: crimp.constant @[[STREAM]] record <name = "b_encoded">
crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @alike_aliases() -> (tensor<4xi8>, tensor<2x2xi8>) {
  %a = crimp.constant @w record <name = "a"> plan <codec = lut, width = 2> : tensor<4xi8>
  %b = crimp.constant @w record <name = "b"> plan <codec = lut, width = 2> : tensor<2x2xi8>
  return %a, %b : tensor<4xi8>, tensor<2x2xi8>
}

// -----

// Aliases that encode differently get their own buffers.
// CHECK-LABEL: func @different_aliases
// CHECK: crimp.constant @[[STREAM:.+]] record <name = "a_encoded">
// CHECK-NOT: @[[STREAM]] record
// CHECK: record <name = "b_ancillary">
!t = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @different_aliases() -> (!t, !t) {
  %a = crimp.constant @w record <name = "a"> plan <codec = lut, width = 2> : !t
  %b = crimp.constant @w record <name = "b"> channels <count = 2> plan <codec = lut, width = 1, per_channel = true> : !t
  return %a, %b : !t, !t
}

// -----

// One table number makes one code, even for tensors with no value in common.
// CHECK-LABEL: func @shared_huffman_table
// CHECK: crimp.decode(%{{.+}}, %[[T:[0-9]+]])
// CHECK: crimp.decode(%{{.+}}, %[[T]])
!t = tensor<4xi8>
crimp.buffer @a align 16 = dense<[1, 1, 1, 2]> : !t
crimp.buffer @b align 16 = dense<[3, 4, 4, 4]> : !t
func.func @shared_huffman_table() -> (!t, !t) {
  %a = crimp.constant @a plan <codec = huffman, table = 5> : !t
  %b = crimp.constant @b plan <codec = huffman, table = 5> : !t
  return %a, %b : !t, !t
}

// -----

// New buffers take the target's alignment, unless the old one was stricter. The
// bytes are a mask from the top bit down, and a 16-byte header followed by the
// values that are not zero.
// CHECK-LABEL: module @pruned_bytes
// CHECK-NEXT: crimp.buffer @{{.+}} align 4 = dense_resource<[[STREAM:.+]]> : tensor<1xi8>
// CHECK-NEXT: crimp.buffer @{{.+}} align 4 = dense_resource<[[VALUES:.+]]> : tensor<18xi8>
// CHECK: [[STREAM]]: "0x0100000041"
// CHECK: [[VALUES]]: "0x01000000020100000100000000000000000000000507"
module @pruned_bytes attributes {crimp.target = #crimp.target<
    name = "board", codecs = ["prune"], element_types = [i8], alignment = 4, costs = <>>} {
  crimp.buffer @w align 1 = dense<[0, 5, 0, 0, 0, 0, 0, 7]> : tensor<8xi8>
  func.func @main() -> tensor<8xi8> {
    %w = crimp.constant @w plan <codec = prune> : tensor<8xi8>
    return %w : tensor<8xi8>
  }
}
