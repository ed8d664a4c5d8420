// RUN: crimp-opt %s --split-input-file --allow-unregistered-dialect --convert-tosa-to-crimp --remarks-filter=crimp --verify-diagnostics | FileCheck %s

// Weights and biases are lifted, however they are written. Zero points are not.
// CHECK-DAG: crimp.buffer @[[W:.*]] align 16 = dense<{{.*}}> : tensor<2x1x1x2xi8>
// CHECK-DAG: crimp.buffer @[[B:.*]] align 16 = dense_resource<bias> : tensor<2xi32>
// CHECK-LABEL: func @conv2d
// CHECK: %[[WEIGHTS:.*]] = crimp.constant @[[W]] record <name = "kernel", fields = {other.note = 1 : i64}>
// CHECK: %[[BIAS:.*]] = crimp.constant @[[B]] record <name = "bias">
// CHECK: %[[ZERO:.*]] = "tosa.const"
// CHECK: tosa.conv2d %arg0, %[[WEIGHTS]], %[[BIAS]], %[[ZERO]], %[[ZERO]]
func.func @conv2d(%x: tensor<?x1x1x2xi8>) -> tensor<?x1x1x2xi32> {
  %w = "tosa.const"() <{values = dense<"0x01020304"> : tensor<2x1x1x2xi8>}> {other.note = 1} : () -> tensor<2x1x1x2xi8> loc("kernel")
  %b = arith.constant dense_resource<bias> : tensor<2xi32>
  // expected-remark @+1 {{constant stays inline: tosa.conv2d needs it at compile time}}
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.conv2d %x, %w, %b, %z, %z {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<?x1x1x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x1x1x2xi32>
  return %y : tensor<?x1x1x2xi32>
}
{-# dialect_resources: { builtin: { bias: "0x040000000100000002000000" } } #-}

// -----

// The other operators that hold weights.
// CHECK-LABEL: func @consumers
// CHECK-COUNT-7: crimp.constant
// CHECK-NOT: crimp.constant
func.func @consumers(%x: tensor<1x1x1x2xf32>, %v: tensor<1x1x1x1x2xf32>, %m: tensor<1x2x2xf32>, %i: tensor<1x3xi32>, %b: tensor<2xf32>) {
  %depthwise = arith.constant dense<1.0> : tensor<1x1x2x1xf32>
  %transposed = arith.constant dense<2.0> : tensor<2x1x1x2xf32>
  %volume = arith.constant dense<3.0> : tensor<2x1x1x1x2xf32>
  %matrix = arith.constant dense<4.0> : tensor<1x2x2xf32>
  %table = arith.constant dense<5.0> : tensor<1x9x2xf32>
  %prefix = arith.constant dense<6.0> : tensor<3xf32>
  %addend = arith.constant dense<7.0> : tensor<2xf32>
  // expected-remark @+1 {{needs it at compile time}}
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.depthwise_conv2d %x, %depthwise, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x2xf32>, tensor<1x1x2x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x2xf32>
  %1 = tosa.transpose_conv2d %x, %transposed, %b, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x2xf32>, tensor<2x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x2xf32>
  %2 = tosa.conv3d %v, %volume, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x1x1x1x2xf32>, tensor<2x1x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1x2xf32>
  %3 = tosa.matmul %m, %matrix, %z, %z : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  %4 = tosa.gather %table, %i : (tensor<1x9x2xf32>, tensor<1x3xi32>) -> tensor<1x3x2xf32>
  %5 = tosa.concat %prefix, %b {axis = 0 : i32} : (tensor<3xf32>, tensor<2xf32>) -> tensor<5xf32>
  %6 = tosa.add %b, %addend : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// A buffer gives each bool a byte.
// CHECK: crimp.buffer {{.*}} : tensor<3xi8>
// CHECK-LABEL: func @mask
// CHECK: crimp.constant {{.*}} : tensor<3xi1>
// CHECK: "0x01000000010001"
func.func @mask() -> tensor<3xi1> {
  %mask = arith.constant dense<[true, false, true]> : tensor<3xi1>
  return %mask : tensor<3xi1>
}

// -----

// Parameters become plain `dense`, even behind a reshape or with another reader.
// CHECK-LABEL: func @parameters
// CHECK-NOT: crimp.constant
// CHECK: values = dense<[1, 2]> : tensor<2xi32>
// CHECK: values = dense<{{\[\[}}30, 31]]> : tensor<1x2xi8>
// CHECK-NOT: crimp.constant
func.func @parameters(%x: tensor<2xi32>, %table_input: tensor<2xi8>) -> tensor<2xi32> {
  // expected-remark @+1 {{tosa.rescale needs it at compile time}}
  %multiplier = "tosa.const"() <{values = dense_resource<multiplier> : tensor<2xi32>}> : () -> tensor<2xi32>
  // expected-remark @+1 {{tosa.rescale needs it at compile time}}
  %row = "tosa.const"() <{values = dense_resource<shift> : tensor<1x2xi8>}> : () -> tensor<1x2xi8>
  // expected-remark @+1 {{tosa.rescale needs it at compile time}}
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark @+1 {{tosa.table needs it at compile time}}
  %table = "tosa.const"() <{values = dense<1> : tensor<256xi8>}> : () -> tensor<256xi8>
  %shape = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %shift = tosa.reshape %row, %shape : (tensor<1x2xi8>, !tosa.shape<1>) -> tensor<2xi8>
  %0 = tosa.rescale %x, %multiplier, %shift, %z, %z {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %1 = tosa.table %table_input, %table : (tensor<2xi8>, tensor<256xi8>) -> tensor<2xi8>
  %2 = tosa.add %0, %multiplier : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %2 : tensor<2xi32>
}
{-# dialect_resources: { builtin: { multiplier: "0x040000000100000002000000", shift: "0x010000001E1F" } } #-}

// -----

// Each other reason to stay inline. The splat would take 4 TB.
// CHECK-LABEL: func @reasons
// CHECK-NOT: crimp.constant
func.func @reasons() -> (tensor<1000000x1000000xf32>, tensor<f32>, tensor<2xi4>, tensor<4xi8>) {
  // expected-remark @+1 {{it is a large splat}}
  %splat = arith.constant dense<1.0> : tensor<1000000x1000000xf32>
  // expected-remark @+1 {{it has no more than one element}}
  %scalar = arith.constant dense<1.0> : tensor<f32>
  // expected-remark @+1 {{a buffer cannot hold tensor<2xi4>}}
  %narrow = arith.constant dense<[1, 2]> : tensor<2xi4>
  // expected-remark @+1 {{it is neither dense nor a resource}}
  %sparse = arith.constant sparse<[[1]], [5]> : tensor<4xi8>
  // expected-remark @+1 {{nothing reads it}}
  %unread = arith.constant dense<[1, 2]> : tensor<2xi8>
  // expected-remark @+1 {{other.op cannot read a decoded tensor}}
  %foreign = arith.constant dense<[3, 4]> : tensor<2xi8>
  "other.op"(%foreign) : (tensor<2xi8>) -> ()
  return %splat, %scalar, %narrow, %sparse : tensor<1000000x1000000xf32>, tensor<f32>, tensor<2xi4>, tensor<4xi8>
}
module @inner {
  func.func @nested() -> tensor<2xi8> {
    // expected-remark @+1 {{it is not in a function of the outermost module}}
    %w = arith.constant dense<[1, 2]> : tensor<2xi8>
    return %w : tensor<2xi8>
  }
}

// -----

func.func @elided() -> tensor<2xi8> {
  // expected-error @+1 {{the resource '__elided__' was elided}}
  %w = arith.constant dense_resource<__elided__> : tensor<2xi8>
  return %w : tensor<2xi8>
}
