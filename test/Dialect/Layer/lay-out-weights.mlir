// RUN: crimp-opt %s --split-input-file --verify-diagnostics --layer-lay-out-weights | FileCheck %s

// With no plan, a layer gets its plain kernel. The bias loses the zero point
// times the sum of the weights, unless the kernel subtracts that itself.

crimp.buffer @w align 4 = dense<[1, 2, 3, 4]> : tensor<4xi8>

// CHECK-LABEL: @kernels
// CHECK: layer.conv %arg0, {{.*}} {bias = array<i32: 150>, kernel = "dense", {{.*}} : (tensor<1x1x1x4xi8>, tensor<{{[0-9]+x[0-9]+}}xi8>)
// CHECK: layer.conv %arg1, {{.*}} {bias = array<i32: 150>, kernel = "conv",
// CHECK: layer.conv %arg1, {{.*}} {bias = array<i32: 100>, kernel = "general_conv",
func.func @kernels(%row: tensor<1x1x1x4xi8>, %image: tensor<1x2x2x4xi8>) {
  %w = crimp.constant @w : tensor<1x1x1x4xi8>
  %a = layer.conv %row, %w y <> x <> range <input_zero = -5>
         {bias = array<i32: 100>, multipliers = array<i32: 1073741824>, shifts = array<i32: -4>}
         : (tensor<1x1x1x4xi8>, tensor<1x1x1x4xi8>) -> tensor<1x1x1x1xi8>
  %b = layer.conv %image, %w y <> x <> range <input_zero = -5>
         {bias = array<i32: 100>, multipliers = array<i32: 1073741824>, shifts = array<i32: -4>}
         : (tensor<1x2x2x4xi8>, tensor<1x1x1x4xi8>) -> tensor<1x2x2x1xi8>
  %c = layer.conv %image, %w y <> x <> range <input_zero = -5>
         {bias = array<i32: 100>, multipliers = array<i32: 1073741824>, shifts = array<i32: -4>, kernel = "general_conv"}
         : (tensor<1x2x2x4xi8>, tensor<1x1x1x4xi8>) -> tensor<1x2x2x1xi8>
  return
}

// -----

crimp.buffer @w align 4 = dense<[1, 2, 3, 4]> : tensor<4xi8>

func.func @unfit(%image: tensor<1x2x2x4xi8>) {
  %w = crimp.constant @w : tensor<1x1x1x4xi8>
  // expected-error @below {{cannot be computed by the kernel 'dense'}}
  %y = layer.conv %image, %w y <> x <> range <>
         {bias = array<i32: 0>, multipliers = array<i32: 1073741824>, shifts = array<i32: -4>, kernel = "dense"}
         : (tensor<1x2x2x4xi8>, tensor<1x1x1x4xi8>) -> tensor<1x2x2x1xi8>
  return
}
