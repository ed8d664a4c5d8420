// RUN: crimp-opt %s --canonicalize | FileCheck %s
// RUN: crimp-opt %s --cse | FileCheck %s
// RUN: crimp-opt %s --canonicalize --cse --symbol-dce | FileCheck %s --check-prefixes=CHECK,DCE --implicit-check-not=@orphan

// A buffer lives through a constant, a kept tensor, metadata or a record.
// DCE: crimp.buffer @bytes
// DCE-NEXT: crimp.buffer @scales
// DCE-NEXT: crimp.buffer @named
// DCE-NEXT: crimp.buffer @listed
// DCE-NEXT: crimp.buffer @placeholder
crimp.buffer @bytes align 16 = dense<0> : tensor<4xi8>
crimp.buffer @scales align 16 = dense<1> : tensor<4xi8>
crimp.buffer @orphan align 16 = dense<2> : tensor<4xi8>
crimp.buffer @named align 16 = dense<3> : tensor<4xi8>
crimp.buffer @listed align 16 = dense<4> : tensor<4xi8>
crimp.buffer @placeholder align 16 = dense<> : tensor<0xi8>

// Merging equal decodes would keep a tensor alive past the next operator.
// CHECK-LABEL: func @decodes_stay_apart
// CHECK: %[[A:.+]] = crimp.decode
// CHECK-NEXT: tfl.op "ADD"(%{{.+}}, %[[A]])
// CHECK-NEXT: %[[B:.+]] = crimp.decode
// CHECK-NEXT: tfl.op "MUL"(%{{.+}}, %[[B]])
func.func @decodes_stay_apart(%x: tensor<4xi8>) -> tensor<4xi8> {
  %s = crimp.constant @bytes : tensor<4xui8>
  %a = crimp.decode(%s, %s) : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi8>
  %y = tfl.op "ADD"(%x, %a) : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  %b = crimp.decode(%s, %s) : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi8>
  %z = tfl.op "MUL"(%y, %b) : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %z : tensor<4xi8>
}

// The allocate effect does not keep an unused decode.
// CHECK-LABEL: func @unused_decode
// CHECK-NEXT: return
func.func @unused_decode(%s: tensor<4xui8>) {
  %a = crimp.decode(%s, %s) : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi8>
  return
}

// CHECK-LABEL: func @kept_tensor
// CHECK-NEXT: %[[KEPT:.+]] = crimp.constant @scales
// CHECK-NEXT: crimp.keep %[[KEPT]]
func.func @kept_tensor() {
  %kept = crimp.constant @scales : tensor<2xf16>
  %dead = crimp.constant @orphan : tensor<2xf16>
  crimp.keep %kept : tensor<2xf16>
  return
}

// Operators and variables may have state, so equal or unused ones all stay.
// CHECK-LABEL: func @operators
// CHECK-COUNT-2: tfl.tensor
// CHECK-COUNT-2: tfl.op "ABS"
func.func @operators(%x: tensor<f32>) {
  %0 = tfl.tensor record <fields = {buffer = @placeholder}> : tensor<f32>
  %1 = tfl.tensor record <fields = {buffer = @placeholder}> : tensor<f32>
  %2 = tfl.op "ABS"(%x) : (tensor<f32>) -> tensor<f32>
  %3 = tfl.op "ABS"(%x) : (tensor<f32>) -> tensor<f32>
  return
}

// CHECK: tfl.model {metadata = [{buffer = @named, name = "m"}], metadata_buffer = [@listed]}
tfl.model {metadata = [{buffer = @named, name = "m"}], metadata_buffer = [@listed]}
