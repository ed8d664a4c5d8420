// RUN: crimp-opt %s | crimp-opt | FileCheck %s
// RUN: crimp-opt %s --mlir-print-op-generic | crimp-opt | FileCheck %s
// RUN: crimp-opt %s --emit-bytecode | crimp-opt | FileCheck %s

// CHECK-LABEL: func @operators
// CHECK-SAME: (%[[X:.+]]: tensor<4xi8>)
func.func @operators(%x: tensor<4xi8>) {
  // CHECK-NEXT: %[[NONE:.+]] = tfl.absent
  %none = tfl.absent
  // CHECK-NEXT: %[[STATE:.+]] = tfl.tensor record <fields = {is_variable = true}> : tensor<2xi16>
  %state = tfl.tensor record <fields = {is_variable = true}> : tensor<2xi16>
  // CHECK-NEXT: tfl.tensor : tensor<?x!tfl.element<5>>
  %strings = tfl.tensor : tensor<?x!tfl.element<5>>
  // CHECK-NEXT: tfl.op "CALL_ONCE"() : () -> ()
  tfl.op "CALL_ONCE"() : () -> ()
  // CHECK-NEXT: tfl.op custom "Mine"(%[[X]], %[[NONE]]) : (tensor<4xi8>, none) -> (tensor<4xi8>, none)
  %0:2 = tfl.op custom "Mine"(%x, %none) : (tensor<4xi8>, none) -> (tensor<4xi8>, none)
  // CHECK-NEXT: tfl.op "LSTM"(%[[X]]) intermediates(%[[STATE]] : tensor<2xi16>)
  // CHECK-SAME: records [#crimp.record<index = 2>] fields {opcode_index = 1 : i64} : (tensor<4xi8>) -> tensor<4xi8>
  %1 = tfl.op "LSTM"(%x) intermediates(%state : tensor<2xi16>)
      fields {opcode_index = 1} records [#crimp.record<index = 2>] : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// CHECK-LABEL: module @bare
// CHECK-NEXT: tfl.model {version = 3 : i64}{{$}}
module @bare {
  tfl.model {version = 3}
}

// CHECK-LABEL: module @with_trailer
// CHECK-NEXT: tfl.model {} trailer dense<[80, 75]> : tensor<2xi8> zip_offset 640
module @with_trailer {
  tfl.model {} trailer dense<[80, 75]> : tensor<2xi8> zip_offset 640
}
