// RUN: crimp-opt %s --split-input-file --crimp-tosa-storage-types --verify-diagnostics | FileCheck %s

// Signatures keep a note of their types; everything else just loses them.
!q = !quant.uniform<i8:f32, 0.5:3>
!weights = !quant.uniform<i8<-127:127>:f32, 0.25>
// CHECK-LABEL: func @signed
// CHECK-SAME: tensor<1x2x2xi8> {crimp.quantized_type = !quant.uniform<i8:f32, 5.000000e-01:3>}
// CHECK-SAME: -> (tensor<1x2x2xi32> {crimp.quantized_type = !quant.uniform<i32:f32, 1.250000e-01>})
// CHECK-NOT: !quant
// CHECK: tosa.matmul
// CHECK-NOT: !quant
// CHECK: return
func.func @signed(%x: tensor<1x2x2x!q>) -> tensor<1x2x2x!quant.uniform<i32:f32, 0.125>> {
  %w = "tosa.const"() <{values = dense<[[[1, 2], [3, 4]]]> : tensor<1x2x2xi8>}> : () -> tensor<1x2x2x!weights>
  %z = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.matmul %x, %w, %z, %z : (tensor<1x2x2x!q>, tensor<1x2x2x!weights>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x!quant.uniform<i32:f32, 0.125>>
  return %y : tensor<1x2x2x!quant.uniform<i32:f32, 0.125>>
}

// -----

// So does a type with a scale for each channel.
// CHECK-LABEL: func @channels
// CHECK-NEXT: "tosa.const"{{.*}} -> tensor<2xi8>
func.func @channels() {
  %w = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2x!quant.uniform<i8:f32:0, {0.25, 0.125}>>
  return
}

// -----

// Unsigned storage stays unsigned, so that a cast still sees 200 and not -56.
!u = !quant.uniform<u8:f32, 0.5:128>
// CHECK-LABEL: func @unsigned
// CHECK: dense<[200, 1]> : tensor<2xui8>}> : () -> tensor<2xui8>
// CHECK: tosa.cast %{{.*}} : (tensor<2xui8>) -> tensor<2xf32>
// CHECK: tensor.bitcast %arg0 : tensor<2xui8> to tensor<2xi8>
func.func @unsigned(%x: tensor<2x!u>) -> (tensor<2xf32>, tensor<2xi8>) {
  %w = "tosa.const"() <{values = dense<[200, 1]> : tensor<2xui8>}> : () -> tensor<2x!u>
  %0 = tosa.cast %w : (tensor<2x!u>) -> tensor<2xf32>
  %1 = quant.scast %x : tensor<2x!u> to tensor<2xi8>
  return %0, %1 : tensor<2xf32>, tensor<2xi8>
}

// -----

// Regions and calls follow, and a storage cast has nothing left to do.
!q = !quant.uniform<i8:f32, 0.5>
func.func private @callee(tensor<2x!q>) -> tensor<2x!q>
// CHECK-LABEL: func @regions
// CHECK-NOT: quant.
// CHECK: return
func.func @regions(%x: tensor<2xi8>, %go: tensor<i1>) -> tensor<2xi8> {
  %start = quant.scast %x : tensor<2xi8> to tensor<2x!q>
  %end = tosa.while_loop (%a = %start) : (tensor<2x!q>) -> tensor<2x!q> {
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%a: tensor<2x!q>):
    %next = func.call @callee(%a) : (tensor<2x!q>) -> tensor<2x!q>
    tosa.yield %next : tensor<2x!q>
  }
  %y = quant.scast %end : tensor<2x!q> to tensor<2xi8>
  return %y : tensor<2xi8>
}

// -----

func.func @scales(%x: tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2xf32> {
  // expected-error @+1 {{quant.dcast depends on the scales in its types}}
  %y = quant.dcast %x : tensor<2x!quant.uniform<i8:f32, 0.5>> to tensor<2xf32>
  return %y : tensor<2xf32>
}
