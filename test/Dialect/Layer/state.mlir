// RUN: crimp-opt %s --layer-simplify --layer-legalize --layer-plan --layer-place \
// RUN:   --convert-layer-to-emitc | FileCheck %s

// A store has no reader, and must stay all the same.
// CHECK: #define MODEL_STATE_BYTES 8
// CHECK: func @model_reset
// CHECK: memset(state + 0, -128, 3);
// CHECK: memcpy(state + 4, initial0, 2);
// CHECK: func @model_run
// CHECK: call_opaque "crimp_copy"{{.*}}"state + 0"{{.*}}"arena + {{[0-9]+}}"
// CHECK: call_opaque "crimp_copy"{{.*}}"state + 4"{{.*}}"arena + {{[0-9]+}}"
// CHECK: call_opaque "crimp_copy"{{.*}}"arena + {{[0-9]+}}"{{.*}}"state + 0"
func.func @main(%x: tensor<4xi8>) -> (tensor<3xi8>, tensor<2xi8>) {
  %past = layer.state {initial = array<i8: -128>} : tensor<3xi8>
  %fixed = layer.state {initial = array<i8: 1, 2>} : tensor<2xi8>
  %old = layer.copy %past {blocks = [#layer.block<sizes = [3], from_strides = [1], to_strides = [1]>]}
    : (tensor<3xi8>) -> tensor<3xi8>
  %same = layer.copy %fixed {blocks = [#layer.block<sizes = [2], from_strides = [1], to_strides = [1]>]}
    : (tensor<2xi8>) -> tensor<2xi8>
  %done = layer.store %x, %past {block = #layer.block<sizes = [3], from = 1, from_strides = [1], to_strides = [1]>}
    : (tensor<4xi8>, tensor<3xi8>) -> tensor<0xi8>
  return %old, %same : tensor<3xi8>, tensor<2xi8>
}
