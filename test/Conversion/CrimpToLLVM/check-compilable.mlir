// RUN: crimp-opt %s --split-input-file --crimp-lower-to-arena --verify-diagnostics -o /dev/null

// expected-error @+1 {{'func.func' has the dynamic shape 'tensor<?x4xf32>'; export the model with fixed shapes}}
func.func @dynamic_input(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  return %x : tensor<?x4xf32>
}

// -----

func.func @unranked_result(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{'tosa.abs' has the dynamic shape 'tensor<*xf32>'}}
  %y = tosa.abs %x : (tensor<4xf32>) -> tensor<*xf32>
  %z = tosa.exp %y : (tensor<*xf32>) -> tensor<4xf32>
  return %z : tensor<4xf32>
}

// -----

func.func @custom(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{the operator 'tosa.custom' is not supported}}
  %y = tosa.custom %x {operator_name = "f", domain_name = "d", implementation_attrs = ""}
         : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @narrow_float(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{'tosa.cast' has the unsupported element type 'f8E5M2'}}
  %y = tosa.cast %x : (tensor<4xf32>) -> tensor<4xf8E5M2>
  %z = tosa.cast %y : (tensor<4xf8E5M2>) -> tensor<4xf32>
  return %z : tensor<4xf32>
}

// -----

// Upstream's lowering crashes on this.
func.func @zero_point(%x: tensor<4xi8>, %zero: tensor<1xi8>) -> tensor<4xi8> {
  // expected-error @+1 {{the zero points of 'tosa.negate' must be constants}}
  %y = tosa.negate %x, %zero, %zero : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// -----

// expected-error @+1 {{@scalar takes or returns 'f32', but only tensors of C's types can be passed}}
func.func @scalar(%x: f32) -> f32 {
  return %x : f32
}

// -----

func.func @recursive(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{the call of @recursive cannot be inlined}}
  %y = call @recursive(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
