// RUN: crimp-opt %s --split-input-file --tfl-slice -o %t
// RUN: FileCheck %s < %t
// RUN: crimp-opt %t --split-input-file --tfl-merge-slices | FileCheck %s --check-prefix=MERGED --implicit-check-not=tfl.op

// Rows, scales and the bias are cut alike. The first slice inherits index and
// name, and the concatenation takes over the output's record.
// CHECK-LABEL: func @per_channel
// CHECK-NEXT: %[[W0:.+]] = crimp.constant @[[ROWS0:.+]] record <index = 1, name = "w", {{.*}}scale = array<f32: 1.000000e+00, 2.000000e+00>, zero_point = array<i64: 0, 0>
// CHECK-SAME: channels <count = 2> plan <codec = huffman, table = 0> : tensor<2x2xi8>
// CHECK-NEXT: %[[B0:.+]] = crimp.constant @[[BIAS0:.+]] record <index = 2> : tensor<2xi32>
// CHECK-NEXT: %[[Y0:.+]] = tfl.op "FULLY_CONNECTED"(%arg0, %[[W0]], %[[B0]]) {{.*}}fused_activation_function = 1
// CHECK-NEXT: %[[W1:.+]] = crimp.constant @[[ROWS1:.+]] record <fields = {{.*}}scale = array<f32: 3.000000e+00, 4.000000e+00>, zero_point = array<i64: 0, 1>
// CHECK-SAME: channels <count = 2, zero_points = [0, 1]> plan <codec = huffman, table = 0> : tensor<2x2xi8>
// CHECK-NEXT: %[[B1:.+]] = crimp.constant @[[BIAS1:.+]] : tensor<2xi32>
// CHECK-NEXT: %[[Y1:.+]] = tfl.op "FULLY_CONNECTED"(%arg0, %[[W1]], %[[B1]]) {{.*}}fused_activation_function = 1
// CHECK-NEXT: %[[Y:.+]] = tfl.op "CONCATENATION"(%[[Y0]], %[[Y1]]) records [#crimp.record<index = 3, name = "y">] fields {builtin_options = {axis = 1 : i64}
// CHECK-NEXT: return %[[Y]]
// CHECK-DAG: [[ROWS0]]: "0x0100000001020304"
// CHECK-DAG: [[ROWS1]]: "0x0100000005060708"
// CHECK-DAG: [[BIAS0]]: "0x010000000100000002000000"
// CHECK-DAG: [[BIAS1]]: "0x010000000300000004000000"

// MERGED-LABEL: func @per_channel
// MERGED-NEXT: %[[W:.+]] = crimp.constant @[[ROWS:.+]] record <index = 1, name = "w",
// MERGED-SAME: scale = array<f32: 1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00>, zero_point = array<i64: 0, 0, 0, 1>
// MERGED-NEXT: %[[B:.+]] = crimp.constant @{{.+}} record <index = 2> : tensor<4xi32>
// MERGED-NEXT: tfl.op "FULLY_CONNECTED"(%arg0, %[[W]], %[[B]]) records [#crimp.record<index = 3, name = "y">] {{.*}}fused_activation_function = 1
// MERGED: [[ROWS]]: "0x010000000102030405060708"
crimp.buffer @w align 16 = dense<[1, 2, 3, 4, 5, 6, 7, 8]> : tensor<8xi8>
crimp.buffer @b align 16 = dense<[1, 2, 3, 4]> : tensor<4xi32>
func.func @per_channel(%x: tensor<1x2xi8>) -> tensor<1x4xi8> {
  %w = crimp.constant @w record <index = 1, name = "w", fields = {quantization = {
        scale = array<f32: 1.0, 2.0, 3.0, 4.0>, zero_point = array<i64: 0, 0, 0, 1>}}>
      channels <count = 4, zero_points = [0, 0, 0, 1]> plan <codec = huffman, table = 0, slice = 2> : tensor<4x2xi8>
  %b = crimp.constant @b record <index = 2> : tensor<4xi32>
  %y = tfl.op "FULLY_CONNECTED"(%x, %w, %b) records [#crimp.record<index = 3, name = "y">]
      fields {builtin_options = {fused_activation_function = 1}}
      : (tensor<1x2xi8>, tensor<4x2xi8>, tensor<4xi32>) -> tensor<1x4xi8>
  return %y : tensor<1x4xi8>
}

// -----

// The last slice takes what is left, and an absent bias stays absent.
// CHECK-LABEL: func @uneven
// CHECK-COUNT-3: tfl.op "CONV_2D"{{.*}}, none) ->
// CHECK-NEXT: "CONCATENATION"{{.*}}axis = 3 {{.*}} : (tensor<1x4x4x3xf32>, tensor<1x4x4x3xf32>, tensor<1x4x4x2xf32>) -> tensor<1x4x4x8xf32>
// MERGED-LABEL: func @uneven
// MERGED: tfl.op "CONV_2D"{{.*}} tensor<8x1x1x2xf32>, none) -> tensor<1x4x4x8xf32>
!w = tensor<8x1x1x2xf32>
crimp.buffer @w align 16 = dense<1.0> : !w
func.func @uneven(%x: tensor<1x4x4x2xf32>) {
  %w = crimp.constant @w plan <codec = prune, slice = 3> : !w
  %none = tfl.absent
  %y = tfl.op "CONV_2D"(%x, %w, %none) records [#crimp.record<index = 2>] : (tensor<1x4x4x2xf32>, !w, none) -> tensor<1x4x4x8xf32>
  return
}

// -----

// A lone channel would pass for a per-tensor layer, so it joins the last slice.
// CHECK-LABEL: func @lone_channel
// CHECK: "CONCATENATION"{{.*}} : (tensor<1x3xi8>, tensor<1x4xi8>) -> tensor<1x7xi8>
// MERGED-LABEL: func @lone_channel
// MERGED: tfl.op "FULLY_CONNECTED"{{.*}} tensor<7x2xi8>) -> tensor<1x7xi8>
!w = tensor<7x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @lone_channel(%x: tensor<1x2xi8>) {
  %w = crimp.constant @w plan <codec = prune, slice = 3> : !w
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) records [#crimp.record<index = 2>] : (tensor<1x2xi8>, !w) -> tensor<1x7xi8>
  return
}

// -----

// TFLM joins at most ten tensors. Of twelve, only three are copied twice.
// CHECK-LABEL: func @nested
// CHECK: %[[FIRST:.+]] = tfl.op "FULLY_CONNECTED"
// CHECK-COUNT-11: tfl.op "FULLY_CONNECTED"
// CHECK-NEXT: %[[INNER:.+]] = tfl.op "CONCATENATION"(%[[FIRST]], %{{[0-9]+}}, %{{[0-9]+}}) {{.*}} -> tensor<1x6xi8>
// CHECK-NEXT: tfl.op "CONCATENATION"(%[[INNER]]{{(, %[0-9]+){9}[)]}} {{.*}} -> tensor<1x24xi8>
// MERGED-LABEL: func @nested
// MERGED: tfl.op "FULLY_CONNECTED"{{.*}} tensor<24x2xi8>) -> tensor<1x24xi8>
!w = tensor<24x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @nested(%x: tensor<1x2xi8>) {
  %w = crimp.constant @w plan <codec = prune, slice = 2> : !w
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) records [#crimp.record<index = 2>] : (tensor<1x2xi8>, !w) -> tensor<1x24xi8>
  return
}

// -----

// A bias that something else reads stays whole, and keeps its index to itself.
// CHECK-LABEL: func @shared_bias
// CHECK-NEXT: %[[B:.+]] = crimp.constant @b record <index = 1> : tensor<4xi32>
// CHECK-NOT: index = 1
// CHECK: return %[[B]]
// MERGED-LABEL: func @shared_bias
// MERGED: tfl.op "FULLY_CONNECTED"{{.*}} tensor<4x2xi8>, tensor<4xi32>) -> tensor<1x4xi8>
!w = tensor<4x2xi8>
!b = tensor<4xi32>
crimp.buffer @w align 16 = dense<1> : !w
crimp.buffer @b align 16 = dense<1> : !b
func.func @shared_bias(%x: tensor<1x2xi8>) -> !b {
  %w = crimp.constant @w plan <codec = prune, slice = 2> : !w
  %b = crimp.constant @b record <index = 1> : !b
  %y = tfl.op "FULLY_CONNECTED"(%x, %w, %b) records [#crimp.record<index = 2>] : (tensor<1x2xi8>, !w, !b) -> tensor<1x4xi8>
  return %b : !b
}
