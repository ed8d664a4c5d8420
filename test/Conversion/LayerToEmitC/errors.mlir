// RUN: crimp-opt %s --split-input-file --verify-diagnostics --convert-layer-to-emitc

// Each error names the pass that was left out.

// expected-error @below {{has no places in the arena; run layer-place}}
func.func @unplaced(%x: tensor<4xi8>) -> tensor<4xi8> {
  return %x : tensor<4xi8>
}

// -----

crimp.buffer @c align 4 = dense<1> : tensor<4xi8>

// expected-error @below {{returns a constant or a state; run layer-legalize}}
func.func @constant() -> tensor<4xi8> attributes {layer.arena_bytes = 16, layer.input_offsets = array<i64>} {
  %c = crimp.constant @c : tensor<4xi8>
  return %c : tensor<4xi8>
}

// -----

func.func @broadcast(%a: tensor<2x2x2x2xi8>, %b: tensor<2x1x2x1xi8>)
    attributes {layer.arena_bytes = 48, layer.input_offsets = array<i64: 0, 16>} {
  // expected-error @below {{has a broadcast that no kernel follows; run layer-legalize}}
  %y = layer.binary maximum %a, %b range <>
         {multipliers = array<i32: 0, 0, 0>, shifts = array<i32: 0, 0, 0>, layer.offset = 32}
         : (tensor<2x2x2x2xi8>, tensor<2x1x2x1xi8>) -> tensor<2x2x2x2xi8>
  return
}

// -----

crimp.buffer @w align 4 = dense<1> : tensor<4xi8>

func.func @model_order(%x: tensor<1x1x1x4xi8>) attributes {layer.arena_bytes = 1024, layer.input_offsets = array<i64: 0>} {
  %w = crimp.constant @w : tensor<1x1x1x4xi8>
  // expected-error @below {{expected weights in its kernel's form; run layer-lay-out-weights}}
  %y = layer.conv %x, %w y <> x <> range <>
         {bias = array<i32: 0>, multipliers = array<i32: 1073741824>, shifts = array<i32: -4>, kernel = "dense",
          layer.offset = 16, layer.scratch = 32}
         : (tensor<1x1x1x4xi8>, tensor<1x1x1x4xi8>) -> tensor<1x1x1x1xi8>
  return
}

// -----

func.func @infinite(%x: tensor<4xi8>) attributes {layer.arena_bytes = 32, layer.input_offsets = array<i64: 0>} {
  // expected-error @below {{expected a finite 'step'}}
  %y = layer.convert %x {step = 0x7F800000 : f32, layer.offset = 16} : (tensor<4xi8>) -> tensor<4xf32>
  return
}
