// RUN: crimp-opt %s --split-input-file --crimp-fix-shapes --verify-diagnostics | FileCheck %s
// RUN: crimp-opt %s --split-input-file --crimp-fix-shapes=batch=3 | FileCheck %s --check-prefix=GIVEN

// CHECK: func @converted(%{{.*}}: tensor<1x2x2xf32>) -> tensor<1x4xf32>
// GIVEN: func @converted(%{{.*}}: tensor<3x2x2xf32>) -> tensor<3x4xf32>
module attributes {tfl.schema_version = 3 : i32} {
  // expected-warning @+1 {{has a dynamic batch, which is fixed at 1 as in TFLite}}
  func.func @converted(%x: tensor<?x2x2xf32>) -> tensor<?x4xf32> {
    %shape = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %y = tosa.reshape %x, %shape : (tensor<?x2x2xf32>, !tosa.shape<2>) -> tensor<?x4xf32>
    return %y : tensor<?x4xf32>
  }
}

// -----

// No other model has a size to fall back on.
// CHECK: func @other(%{{.*}}: tensor<?x4xf32>) -> tensor<?x4xf32>
// GIVEN: func @other(%{{.*}}: tensor<3x4xf32>) -> tensor<3x4xf32>
func.func @other(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  return %x : tensor<?x4xf32>
}
