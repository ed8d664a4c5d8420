// RUN: crimp-opt %s --tfl-plan-arena | FileCheck %s

// The first result must spare the input, which the sum reads again. The rest
// runs in place.
// CHECK: name = "OfflineMemoryAllocation"
// CHECK: func @main({{.*}}offline_offset = array<i32: 1024>
// CHECK-NEXT: "RELU"{{.*}}offline_offset = array<i32: 0>
// CHECK-NEXT: "TANH"{{.*}}offline_offset = array<i32: 0>
// CHECK-NEXT: "ADD"{{.*}}offline_offset = array<i32: 0>
tfl.model {version = 3}
func.func @main(%x: tensor<1024xi8>) -> tensor<1024xi8> {
  %a = tfl.op "RELU"(%x) : (tensor<1024xi8>) -> tensor<1024xi8>
  %b = tfl.op "TANH"(%a) : (tensor<1024xi8>) -> tensor<1024xi8>
  %c = tfl.op "ADD"(%b, %x) : (tensor<1024xi8>, tensor<1024xi8>) -> tensor<1024xi8>
  return %c : tensor<1024xi8>
}
