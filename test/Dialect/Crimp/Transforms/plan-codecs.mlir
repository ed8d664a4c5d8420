// RUN: crimp-opt %s --split-input-file --crimp-plan | FileCheck %s

// With no costs for records, a few bytes are enough to tell the codecs apart.
// CHECK-LABEL: func @smallest_wins
// CHECK-NEXT: @few plan <codec = lut, width = 2> :
// CHECK-NEXT: @sparse plan <codec = prune> :
// CHECK-NEXT: @rows channels <count = 2> plan <codec = lut, width = 1, per_channel = true> :
// CHECK-NEXT: @distinct skipped "no codec makes it smaller"
!t = tensor<16xi32>
!rows = tensor<2x16xi32>
module attributes {crimp.target = #crimp.target<
    name = "board", codecs = ["lut", "huffman", "prune"], element_types = [i32], alignment = 1, costs = <>>} {
  crimp.buffer @few align 1 = dense<[1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1]> : !t
  crimp.buffer @sparse align 1 = dense<[0, 0, 7, 0, 0, 0, 0, 8, 0, 0, 0, 0, 9, 0, 0, 0]> : !t
  crimp.buffer @rows align 1 = dense<[[1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2],
                                      [3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4]]> : !rows
  crimp.buffer @distinct align 1 = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]> : !t
  func.func @smallest_wins() -> (!t, !t, !rows, !t) {
    %few = crimp.constant @few : !t
    %sparse = crimp.constant @sparse : !t
    %rows = crimp.constant @rows channels <count = 2> : !rows
    %distinct = crimp.constant @distinct : !t
    return %few, %sparse, %rows, %distinct : !t, !t, !rows, !t
  }
}

// -----

// Tensors with like values share a table; another element type needs its own.
// CHECK-LABEL: func @shared_table
// CHECK-NEXT: @a plan <codec = huffman, table = 0> :
// CHECK-NEXT: @b plan <codec = huffman, table = 0> :
// CHECK-NEXT: @wide plan <codec = huffman> :
module attributes {crimp.target = #crimp.target<
    name = "board", codecs = ["huffman"], element_types = [i8, i16], alignment = 16, costs = <tensor_bytes = 32>>} {
  crimp.buffer @a align 16 = dense<0x01010203> : tensor<256xi32>
  crimp.buffer @b align 16 = dense<0x03010201> : tensor<256xi32>
  crimp.buffer @wide align 16 = dense<0x00010002> : tensor<256xi32>
  func.func @shared_table() -> (tensor<1024xi8>, tensor<1024xi8>, tensor<512xi16>) {
    %a = crimp.constant @a : tensor<1024xi8>
    %b = crimp.constant @b : tensor<1024xi8>
    %wide = crimp.constant @wide : tensor<512xi16>
    return %a, %b, %wide : tensor<1024xi8>, tensor<1024xi8>, tensor<512xi16>
  }
}

// -----

// Aliases are planned together, at a width that serves every view.
// CHECK-LABEL: func @aliases
// CHECK-COUNT-2: @w plan <codec = lut, width = 2> :
module attributes {crimp.target = #crimp.target<
    name = "board", codecs = ["lut"], element_types = [i8, i16], alignment = 16, costs = <>>} {
  crimp.buffer @w align 16 = dense<0x01020304> : tensor<256xi32>
  func.func @aliases() -> (tensor<512xi16>, tensor<1024xi8>) {
    %a = crimp.constant @w : tensor<512xi16>
    %b = crimp.constant @w : tensor<1024xi8>
    return %a, %b : tensor<512xi16>, tensor<1024xi8>
  }
}
