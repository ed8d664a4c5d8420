// RUN: crimp-opt %s --split-input-file --tfl-prune-opcodes | FileCheck %s --check-prefixes=CHECK,ALWAYS
// RUN: crimp-opt %s --split-input-file --tfl-prune-opcodes=only-if-decoded | FileCheck %s --check-prefixes=CHECK,IF-DECODED

// The remaining codes are renumbered.
// CHECK-LABEL: func @was_decoded
// CHECK-NEXT: fields {opcode_index = 0 : i64}
// CHECK: operator_codes = [{builtin_code = 101 : i64}]
func.func @was_decoded(%x: tensor<f32>) {
  %y = tfl.op "ABS"(%x) fields {opcode_index = 1} : (tensor<f32>) -> tensor<f32>
  return
}
tfl.model {operator_codes = [{builtin_code = 32, custom_code = "TFLM_DECODE"}, {builtin_code = 101}]}

// -----

// CHECK-LABEL: func @never_decoded
// ALWAYS: operator_codes = [{builtin_code = 101 : i64}]
// IF-DECODED: operator_codes = [{builtin_code = 101 : i64}, {builtin_code = 9 : i64}]
func.func @never_decoded(%x: tensor<f32>) {
  %y = tfl.op "ABS"(%x) fields {opcode_index = 0} : (tensor<f32>) -> tensor<f32>
  return
}
tfl.model {operator_codes = [{builtin_code = 101}, {builtin_code = 9}]}
