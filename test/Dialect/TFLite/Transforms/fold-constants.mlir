// RUN: crimp-opt %s --split-input-file --tfl-fold-constants | FileCheck %s

// The batch size, packed with a constant, is the operand of the reshape.
// CHECK-LABEL: func @shape
// CHECK-NEXT: %[[NEW:.+]] = crimp.constant @[[BUFFER:[a-z0-9]+]]
// CHECK-NEXT: tfl.op "RESHAPE"(%arg0, %[[NEW]])
// CHECK: [[BUFFER]]: "0x{{.*}}0200000006000000"
crimp.buffer @zero align 4 = dense<0> : tensor<1xi32>
crimp.buffer @six align 4 = dense<6> : tensor<1xi32>
func.func @shape(%x: tensor<2x2x3xi8>) -> tensor<2x6xi8> {
  %zero = crimp.constant @zero : tensor<i32>
  %six = crimp.constant @six : tensor<i32>
  %shape = tfl.op "SHAPE"(%x) : (tensor<2x2x3xi8>) -> tensor<3xi32>
  %batch = tfl.op "GATHER"(%shape, %zero) : (tensor<3xi32>, tensor<i32>) -> tensor<i32>
  %new = tfl.op "PACK"(%batch, %six) : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %y = tfl.op "RESHAPE"(%x, %new) : (tensor<2x2x3xi8>, tensor<2xi32>) -> tensor<2x6xi8>
  return %y : tensor<2x6xi8>
}

// -----

// An unknown shape, an index out of range and an output all stay.
// CHECK-LABEL: func @kept
// CHECK: tfl.op "SHAPE"
// CHECK: tfl.op "GATHER"
// CHECK: tfl.op "ADD"
// CHECK: tfl.op "MUL"
crimp.buffer @six align 4 = dense<6> : tensor<1xi32>
func.func @kept(%x: tensor<?xi8>) -> (tensor<1xi32>, tensor<1xi32>) {
  %six = crimp.constant @six : tensor<1xi32>
  %shape = tfl.op "SHAPE"(%x) : (tensor<?xi8>) -> tensor<1xi32>
  %beyond = tfl.op "GATHER"(%six, %six) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %sum = tfl.op "ADD"(%shape, %beyond) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %square = tfl.op "MUL"(%six, %six) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return %sum, %square : tensor<1xi32>, tensor<1xi32>
}
