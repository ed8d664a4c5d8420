// RUN: crimp-opt %s --split-input-file --tfl-slice --verify-diagnostics

// Three channels and a lone one are a single slice.
!w = tensor<4x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @f(%x: tensor<1x2xi8>) {
  // expected-error @+1 {{cannot cut tensor "w" into slices of 3 channels}}
  %w = crimp.constant @w record <name = "w"> plan <codec = prune, slice = 3> : !w
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) : (tensor<1x2xi8>, !w) -> tensor<1x4xi8>
  return
}

// -----

// Only FULLY_CONNECTED and CONV_2D are cut.
!w = tensor<4x1x1x4xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @f(%x: tensor<1x1x1x4xi8>) {
  // expected-error @+1 {{cannot cut tensor "w" into slices of 2 channels}}
  %w = crimp.constant @w record <name = "w"> plan <codec = prune, slice = 2> : !w
  %y = tfl.op "DEPTHWISE_CONV_2D"(%x, %w) : (tensor<1x1x1x4xi8>, !w) -> tensor<1x1x1x4xi8>
  return
}

// -----

// A custom operator may do anything with its weights.
!w = tensor<4x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @f(%x: tensor<1x2xi8>) {
  // expected-error @+1 {{cannot cut tensor "w" into slices of 2 channels}}
  %w = crimp.constant @w record <name = "w"> plan <codec = prune, slice = 2> : !w
  %y = tfl.op custom "FULLY_CONNECTED"(%x, %w) : (tensor<1x2xi8>, !w) -> tensor<1x4xi8>
  return
}

// -----

// A grouped convolution picks its inputs by output channel.
!w = tensor<4x1x1x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @f(%x: tensor<1x1x1x4xi8>) {
  // expected-error @+1 {{cannot cut tensor "w" into slices of 2 channels}}
  %w = crimp.constant @w record <name = "w"> plan <codec = prune, slice = 2> : !w
  %y = tfl.op "CONV_2D"(%x, %w) : (tensor<1x1x1x4xi8>, !w) -> tensor<1x1x1x4xi8>
  return
}

// -----

// Another reader needs the weights whole.
!w = tensor<4x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @f(%x: tensor<1x2xi8>) {
  // expected-error @+1 {{cannot cut tensor "w" into slices of 2 channels}}
  %w = crimp.constant @w record <name = "w"> plan <codec = prune, slice = 2> : !w
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) : (tensor<1x2xi8>, !w) -> tensor<1x4xi8>
  crimp.keep %w : !w
  return
}

// -----

// A computed bias cannot be cut ahead of time.
!w = tensor<4x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @f(%x: tensor<1x2xi8>, %b: tensor<4xi32>) {
  // expected-error @+1 {{cannot cut tensor "w" into slices of 2 channels}}
  %w = crimp.constant @w record <name = "w"> plan <codec = prune, slice = 2> : !w
  %y = tfl.op "FULLY_CONNECTED"(%x, %w, %b) : (tensor<1x2xi8>, !w, tensor<4xi32>) -> tensor<1x4xi8>
  return
}

// -----

// Shuffled weights are not stored by row.
!w = tensor<4x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @f(%x: tensor<1x2xi8>) {
  // expected-error @+1 {{cannot cut tensor "w" into slices of 2 channels}}
  %w = crimp.constant @w record <name = "w"> plan <codec = prune, slice = 2> : !w
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) fields {builtin_options = {weights_format = 1}} : (tensor<1x2xi8>, !w) -> tensor<1x4xi8>
  return
}

// -----

// CONCATENATION may requantize uint8.
!w = tensor<4x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @f(%x: tensor<1x2xi8>) {
  // expected-error @+1 {{cannot cut tensor "w" into slices of 2 channels}}
  %w = crimp.constant @w record <name = "w"> plan <codec = prune, slice = 2> : !w
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) : (tensor<1x2xi8>, !w) -> tensor<1x4xui8>
  return
}

// -----

// Scales along the input axis do not follow the rows.
!w = tensor<4x4xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @f(%x: tensor<1x4xi8>) {
  // expected-error @+1 {{cannot cut tensor "w" into slices of 2 channels}}
  %w = crimp.constant @w record <name = "w", fields = {quantization = {quantized_dimension = 1,
      scale = array<f32: 1.0, 2.0, 3.0, 4.0>, zero_point = array<i64: 0>}}> plan <codec = prune, slice = 2> : !w
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) : (tensor<1x4xi8>, !w) -> tensor<1x4xi8>
  return
}
