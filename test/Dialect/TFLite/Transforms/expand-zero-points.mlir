// RUN: crimp-opt %s --tfl-expand-zero-points | FileCheck %s

// Only a lone zero point beside several scales is repeated.
// CHECK-LABEL: func @main
// CHECK-NEXT: zero_point = array<i64: 4, 4, 4>
// CHECK-NEXT: zero_point = array<i64: 4>
// CHECK-NEXT: zero_point = array<i64: 4, 5>
func.func @main() {
  %0 = tfl.tensor record <fields = {quantization = {scale = array<f32: 1.0, 2.0, 3.0>, zero_point = array<i64: 4>}}> : tensor<3xi8>
  %1 = tfl.tensor record <fields = {quantization = {scale = array<f32: 1.0>, zero_point = array<i64: 4>}}> : tensor<3xi8>
  %2 = tfl.tensor record <fields = {quantization = {scale = array<f32: 1.0, 2.0>, zero_point = array<i64: 4, 5>}}> : tensor<2xi8>
  return
}
