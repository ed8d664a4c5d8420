// RUN: crimp-opt %s --split-input-file --crimp-prepare-tosa | FileCheck %s

// The first row is repeated, so that no offset is negative.
// CHECK-LABEL: func @resize
// CHECK: %[[EDGE:.*]] = tosa.slice %arg0
// CHECK: %[[TALLER:.*]] = tosa.concat %[[EDGE]], %arg0 {axis = 1
// CHECK: %[[OFFSET:.*]] = tosa.const_shape {values = dense<[3, 0]>
// CHECK: tosa.resize %[[TALLER]], %{{.*}}, %[[OFFSET]]
func.func @resize(%x: tensor<1x2x2x1xi8>) -> tensor<1x4x2x1xi32> {
  %scale = tosa.const_shape {values = dense<[4, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR} : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x2x1xi32>
  return %y : tensor<1x4x2x1xi32>
}

// -----

// A product of bf16 is summed in f32.
// CHECK-LABEL: func @matmul
// CHECK: %[[WIDE:.*]] = tosa.matmul {{.*}} -> tensor<1x2x2xf32>
// CHECK: %[[NARROW:.*]] = tosa.cast %[[WIDE]]
// CHECK: return %[[NARROW]]
func.func @matmul(%x: tensor<1x2x2xbf16>) -> tensor<1x2x2xbf16> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xbf16>}> : () -> tensor<1xbf16>
  %y = tosa.matmul %x, %x, %zero, %zero : (tensor<1x2x2xbf16>, tensor<1x2x2xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x2x2xbf16>
  return %y : tensor<1x2x2xbf16>
}
