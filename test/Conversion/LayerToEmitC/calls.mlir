// RUN: crimp-opt %s --convert-layer-to-emitc="name=kws self-test=1,255" -o %t
// RUN: mlir-translate --mlir-to-cpp --file-id=kws.h %t | FileCheck %s --check-prefix=HEADER
// RUN: mlir-translate --mlir-to-cpp --file-id=kws.c %t | FileCheck %s
// RUN: crimp-opt %s --convert-layer-to-emitc | FileCheck %s --check-prefix=PLAIN --implicit-check-not=self_test
// RUN: not crimp-opt %s --convert-layer-to-emitc=name=math 2>&1 | FileCheck %s --check-prefix=NAME

// PLAIN: emitc.file "model.h"
// PLAIN: emitc.file "model.c"
// NAME: error: cannot call a model 'math': its header would hide one of the C library's

// HEADER: #define KWS_ARENA_BYTES 400
// HEADER: #define KWS_STATE_BYTES 0
// HEADER: /* 1x4x4x2 of int8_t, called "in _/ x". */
// HEADER-NEXT: #define KWS_INPUT0_OFFSET 16
// HEADER-NEXT: #define KWS_INPUT0_BYTES 32
// HEADER: #define KWS_INPUT0_SHAPE {1, 4, 4, 2}
// HEADER-NEXT: #define KWS_INPUT0_SCALE 0.5f
// HEADER-NEXT: #define KWS_INPUT0_ZERO_POINT (-3)
// HEADER-NEXT: static inline int8_t *kws_input0(void *arena)
// HEADER: #define KWS_OUTPUT0_OFFSET 256
// HEADER: #define KWS_OUTPUT0_SCALE 1.0f
// HEADER: static inline float *kws_output0(void *arena)
// HEADER: void kws_reset(void *state);
// HEADER: int kws_run(void *arena, void *state);
// HEADER: int kws_self_test(void *arena, void *state);

// Equal arrays are stored once.
// CHECK: #include "kws.h"
// CHECK: /* Layer 0: "first" */
// CHECK: /* Layer 2: "" */
// CHECK: int8_t [[LIMITS:layer2_[a-z0-9]+]][4]
// CHECK-NEXT: 1, 2,
// CHECK-NOT: layer3_

// The layers of a stage share a loop.
// CHECK-LABEL: int kws_run(
// CHECK: for (
// CHECK: crimp_max_pool(&layer0, arena + 16, arena + 64, crimp_due(
// CHECK: crimp_average_pool(&layer1, arena + 64, arena + 128, crimp_due(
// CHECK-NEXT: }
// CHECK: crimp_minimum(&layer2, arena + 128, [[LIMITS]], arena + 160
// CHECK: crimp_maximum(&layer3, arena + 160, [[LIMITS]], arena + 192
// CHECK: crimp_dequantize(&layer4, arena + 192, arena + 256
// CHECK: return 0;

// CHECK-LABEL: int kws_self_test(
// CHECK: answers[] = {0x00000001U, 0x000000ffU};
// CHECK: crimp_noise(seed, arena + 16, 32, 0xffffffffU);
// CHECK: crimp_hash(hash, arena + 256, 128);

!image = tensor<1x4x4x2xi8>

crimp.buffer @one align 4 = dense<[1, 2]> : tensor<2xi8>
crimp.buffer @same align 4 = dense<[1, 2]> : tensor<2xi8>

func.func @model(%x: !image {layer.port = {name = "in */ x", scale = 0.5 : f32, zero_point = -3}}) -> tensor<1x4x4x2xf32>
    attributes {layer.arena_bytes = 400, layer.input_offsets = array<i64: 16>} {
  %a = layer.pool %x y <size = 2> x <> range <> {layer.stage = 0, layer.offset = 64, layer.scratch = 384}
         : (!image) -> !image loc("first")
  %b = layer.pool average %a y <size = 2> x <> range <> {layer.stage = 0, layer.offset = 128, layer.scratch = 384}
         : (!image) -> !image
  %one = crimp.constant @one : tensor<2xi8>
  %c = layer.binary minimum %b, %one range <>
         {multipliers = array<i32: 0, 0, 0>, shifts = array<i32: 0, 0, 0>, layer.offset = 160}
         : (!image, tensor<2xi8>) -> !image
  %same = crimp.constant @same : tensor<2xi8>
  %d = layer.binary maximum %c, %same range <>
         {multipliers = array<i32: 0, 0, 0>, shifts = array<i32: 0, 0, 0>, layer.offset = 192}
         : (!image, tensor<2xi8>) -> !image
  %e = layer.convert %d {layer.offset = 256} : (!image) -> tensor<1x4x4x2xf32>
  return %e : tensor<1x4x4x2xf32>
}
