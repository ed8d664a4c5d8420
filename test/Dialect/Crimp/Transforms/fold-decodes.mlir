// RUN: crimp-opt %s --split-input-file --verify-diagnostics --crimp-encode --crimp-insert-decodes \
// RUN:   --crimp-fold-decodes --crimp-prune-buffers | FileCheck %s --implicit-check-not=crimp.decode --implicit-check-not=ui8

// Each codec gives back the bytes that it took.
// CHECK-LABEL: func @every_codec
// CHECK-DAG: crimp.constant @[[LUT:.+]] record <name = "lut"> channels <count = 2> : tensor<2x2xi8>
// CHECK-DAG: crimp.constant @[[HUFFMAN:.+]] record <name = "huffman"> : tensor<3xi16>
// CHECK-DAG: crimp.constant @[[PRUNE:.+]] record <name = "prune"> : tensor<2xf32>
// CHECK-DAG: [[LUT]]: "0x01000000010203FC"
// CHECK-DAG: [[HUFFMAN]]: "0x010000000001FFFF0001"
// CHECK-DAG: [[PRUNE]]: "0x010000000000000000000080"
crimp.buffer @a align 16 = dense<[1, 2, 3, -4]> : tensor<4xi8>
crimp.buffer @b align 16 = dense<[256, -1, 256]> : tensor<3xi16>
crimp.buffer @c align 16 = dense<[0.0, -0.0]> : tensor<2xf32>
func.func @every_codec() -> (tensor<2x2xi8>, tensor<3xi16>, tensor<2xf32>) {
  %a = crimp.constant @a record <name = "lut"> channels <count = 2> plan <codec = lut, width = 1, per_channel = true> : tensor<2x2xi8>
  %b = crimp.constant @b record <name = "huffman"> plan <codec = huffman> : tensor<3xi16>
  %c = crimp.constant @c record <name = "prune"> plan <codec = prune> : tensor<2xf32>
  return %a, %b, %c : tensor<2x2xi8>, tensor<3xi16>, tensor<2xf32>
}

// -----

// The copies for each consumer become one constant, and aliases one buffer.
// CHECK-LABEL: func @copies_and_aliases
// CHECK-NEXT: %[[A:.+]] = crimp.constant @[[BUFFER:.+]] record <index = 1>
// CHECK-NEXT: %[[B:.+]] = crimp.constant @[[BUFFER]] record <index = 2>
// CHECK-NEXT: tfl.op "ADD"(%[[A]], %[[B]])
// CHECK-NEXT: return %[[A]]
!t = tensor<4xi8>
crimp.buffer @w align 16 = dense<[1, 0, 0, 2]> : !t
func.func @copies_and_aliases() -> !t {
  %a = crimp.constant @w record <index = 1> plan <codec = prune> : !t
  %b = crimp.constant @w record <index = 2> plan <codec = huffman> : !t
  %y = tfl.op "ADD"(%a, %b) : (!t, !t) -> !t
  return %a : !t
}

// -----

// TFLM's tool leaves the original's index and name on the stream.
// CHECK-LABEL: func @from_tflm_tool
// CHECK-NEXT: crimp.constant @[[W:.+]] record <index = 0, name = "w"> : tensor<4xi8>
// CHECK: [[W]]: "0x0100000005070705"
crimp.buffer @s align 16 = dense<0x60> : tensor<1xi8>
crimp.buffer @t align 16 = dense<[0, 1, 0, 0, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7]> : tensor<18xi8>
func.func @from_tflm_tool() -> tensor<4xi8> {
  %s = crimp.constant @s record <index = 0, name = "w"> : tensor<1xui8>
  %t = crimp.constant @t record <index = 1, name = "w_ancillary"> : tensor<18xui8>
  %w = crimp.decode(%s, %t) records [#crimp.record<index = 2, name = "w_decoded">] : (tensor<1xui8>, tensor<18xui8>) -> tensor<4xi8>
  return %w : tensor<4xi8>
}

// -----

func.func @not_constant(%s: tensor<4xui8>) -> tensor<4xi8> {
  // expected-error @+1 {{its stream and ancillary data must be constants}}
  %w = crimp.decode(%s, %s) : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi8>
  return %w : tensor<4xi8>
}

// -----

crimp.buffer @t align 16 = dense<9> : tensor<16xi8>
func.func @unknown_codec() -> tensor<4xi8> {
  %t = crimp.constant @t : tensor<16xui8>
  // expected-error @+1 {{decode type 9 is unknown}}
  %w = crimp.decode(%t, %t) : (tensor<16xui8>, tensor<16xui8>) -> tensor<4xi8>
  return %w : tensor<4xi8>
}

// -----

// One byte holds eight 1-bit indices, not nine.
crimp.buffer @s align 16 = dense<0> : tensor<1xi8>
crimp.buffer @t align 16 = dense<[0, 1, 0, 0, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7]> : tensor<18xi8>
func.func @short_stream() -> tensor<9xi8> {
  %s = crimp.constant @s : tensor<1xui8>
  %t = crimp.constant @t : tensor<18xui8>
  // expected-error-re @+1 {{cannot decode tensor: {{.*}}stream}}
  %w = crimp.decode(%s, %t) : (tensor<1xui8>, tensor<18xui8>) -> tensor<9xi8>
  return %w : tensor<9xi8>
}
