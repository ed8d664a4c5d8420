// RUN: crimp-opt %s --convert-tfl-to-layer | FileCheck %s
// RUN: crimp-opt %s --convert-tfl-to-layer --layer-plan --layer-place | FileCheck %s --check-prefix=PLACED

!count = tensor<1xi32>
!data = tensor<8xf32>

// Only what the body changes gets a variable.
// CHECK-LABEL: func.func @main
// CHECK: %[[COUNT:.*]] = layer.variable : tensor<1xi32>
// CHECK-NEXT: layer.store %arg0, %[[COUNT]]
// CHECK-NEXT: %[[SUM:.*]] = layer.variable : tensor<8xf32>
// CHECK-NEXT: layer.store %arg2, %[[SUM]]
// CHECK-NEXT: layer.while {
// CHECK-NEXT: %[[GOES_ON:.*]] = layer.binary less %[[COUNT]], %arg1
// CHECK-NEXT: layer.condition %[[GOES_ON]]
// CHECK-NEXT: } do {
// CHECK-NEXT: %[[TWICE:.*]] = layer.binary add %[[COUNT]], %[[COUNT]]
// CHECK-NEXT: %[[TERM:.*]] = layer.unary exp %arg3
// CHECK-NEXT: %[[NEXT:.*]] = layer.binary add %[[SUM]], %[[TERM]]
// CHECK-NEXT: layer.store %[[TWICE]], %[[COUNT]]
// CHECK-NEXT: layer.store %[[NEXT]], %[[SUM]]
// CHECK: return %[[SUM]]

// The next round reads the last input again, so exp may not overwrite it.
// PLACED: layer.input_offsets = array<i64: {{[0-9]+, [0-9]+, [0-9]+}}, [[KEPT:[0-9]+]]>
// PLACED: layer.unary exp
// PLACED-NOT: layer.offset = [[KEPT]] :
// PLACED-SAME: tensor<8xf32>
func.func @main(%n: !count, %end: !count, %sum: !data, %x: !data) -> !data {
  %y:4 = tfl.op "WHILE"(%n, %end, %sum, %x)
      fields {builtin_options = {cond_subgraph_index = 1, body_subgraph_index = 2}}
      : (!count, !count, !data, !data) -> (!count, !count, !data, !data)
  return %y#2 : !data
}

func.func @test(%n: !count, %end: !count, %sum: !data, %x: !data) -> tensor<1xi1> {
  %c = tfl.op "LESS"(%n, %end) : (!count, !count) -> tensor<1xi1>
  return %c : tensor<1xi1>
}

func.func @body(%n: !count, %end: !count, %sum: !data, %x: !data) -> (!count, !count, !data, !data) {
  %twice = tfl.op "ADD"(%n, %n) : (!count, !count) -> !count
  %term = tfl.op "EXP"(%x) : (!data) -> !data
  %next = tfl.op "ADD"(%sum, %term) : (!data, !data) -> !data
  return %twice, %end, %next, %x : !count, !count, !data, !data
}
