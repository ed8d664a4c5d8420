// RUN: crimp-opt %s --split-input-file --crimp-encode --verify-diagnostics

crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{cannot encode tensor 2 "w": it needs 2-bit indices}}
  %w = crimp.constant @w record <index = 2, name = "w"> plan <codec = lut, width = 1> : tensor<4xi8>
  return
}

// -----

crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{its consumer has not been sliced yet}}
  %w = crimp.constant @w plan <codec = prune, slice = 2> : tensor<4xi8>
  return
}

// -----

crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{Huffman takes only 8- and 16-bit integers}}
  %w = crimp.constant @w plan <codec = huffman> : tensor<1xf32>
  return
}

// -----

crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{its elements are not of 1, 2, 4 or 8 bytes}}
  %w = crimp.constant @w plan <codec = prune> : tensor<8xi4>
  return
}

// -----

crimp.buffer @w align 16 = dense<> : tensor<0xi8>
func.func @f() {
  // expected-error @+1 {{it has no elements}}
  %w = crimp.constant @w plan <codec = prune> : tensor<0xi8>
  return
}

// -----

crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{its quantized axis is neither the first, nor the last with several channels}}
  %w = crimp.constant @w channels <axis = 1, count = 2> plan <codec = prune> : tensor<1x2x2xi8>
  return
}

// -----

crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{its scales do not match its quantized axis}}
  %w = crimp.constant @w channels <count = 3> plan <codec = prune> : tensor<2x2xi8>
  return
}

// -----

crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @f() {
  // expected-error @+1 {{only int8 can be pruned to a zero point}}
  %w = crimp.constant @w channels <zero_points = [1]> plan <codec = prune> : tensor<2xi16>
  return
}

// -----

crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
func.func @f() {
  %bytes = crimp.constant @w plan <codec = huffman, table = 0> : tensor<4xi8>
  // expected-error @+1 {{table 0 serves another element type}}
  %w = crimp.constant @w plan <codec = huffman, table = 0> : tensor<2xi16>
  return
}
