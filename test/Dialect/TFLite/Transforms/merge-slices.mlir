// RUN: crimp-opt %s --split-input-file --tfl-merge-slices | FileCheck %s

// A layer as tfl-slice leaves it. Each later case differs in one respect.
// CHECK-LABEL: func @sliced
// CHECK-NOT: CONCATENATION
// CHECK: tfl.op "FULLY_CONNECTED"{{.*}} -> tensor<1x4xi8>
// CHECK-NEXT: return
!t = tensor<1x2xi8>
!w = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @sliced(%x: !t) {
  %u = crimp.constant @w : !w
  %v = crimp.constant @w : !w
  %a = tfl.op "FULLY_CONNECTED"(%x, %u) records [#crimp.record<index = 5>] : (!t, !w) -> !t
  %b = tfl.op "FULLY_CONNECTED"(%x, %v) : (!t, !w) -> !t
  %y = tfl.op "CONCATENATION"(%a, %b) records [#crimp.record<index = 4>]
      fields {builtin_options = {axis = 1}} : (!t, !t) -> tensor<1x4xi8>
  return
}

// -----

// A converter numbers the parts before the whole.
// CHECK-LABEL: func @numbered_earlier
// CHECK-COUNT-2: tfl.op "FULLY_CONNECTED"
// CHECK: tfl.op "CONCATENATION"
!t = tensor<1x2xi8>
!w = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @numbered_earlier(%x: !t) {
  %u = crimp.constant @w : !w
  %v = crimp.constant @w : !w
  %a = tfl.op "FULLY_CONNECTED"(%x, %u) records [#crimp.record<index = 3>] : (!t, !w) -> !t
  %b = tfl.op "FULLY_CONNECTED"(%x, %v) : (!t, !w) -> !t
  %y = tfl.op "CONCATENATION"(%a, %b) records [#crimp.record<index = 4>]
      fields {builtin_options = {axis = 1}} : (!t, !t) -> tensor<1x4xi8>
  return
}

// -----

// tfl-slice gives its parts no names.
// CHECK-LABEL: func @named_part
// CHECK-COUNT-2: tfl.op "FULLY_CONNECTED"
// CHECK: tfl.op "CONCATENATION"
!t = tensor<1x2xi8>
!w = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @named_part(%x: !t) {
  %u = crimp.constant @w : !w
  %v = crimp.constant @w : !w
  %a = tfl.op "FULLY_CONNECTED"(%x, %u) records [#crimp.record<index = 5, name = "branch">] : (!t, !w) -> !t
  %b = tfl.op "FULLY_CONNECTED"(%x, %v) : (!t, !w) -> !t
  %y = tfl.op "CONCATENATION"(%a, %b) records [#crimp.record<index = 4>]
      fields {builtin_options = {axis = 1}} : (!t, !t) -> tensor<1x4xi8>
  return
}

// -----

// The concatenation would change the values.
// CHECK-LABEL: func @requantized
// CHECK-COUNT-2: tfl.op "FULLY_CONNECTED"
// CHECK: tfl.op "CONCATENATION"
!t = tensor<1x2xi8>
!w = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @requantized(%x: !t) {
  %u = crimp.constant @w : !w
  %v = crimp.constant @w : !w
  %a = tfl.op "FULLY_CONNECTED"(%x, %u) records [#crimp.record<index = 5, fields = {quantization = {scale = array<f32: 2.0>}}>] : (!t, !w) -> !t
  %b = tfl.op "FULLY_CONNECTED"(%x, %v) : (!t, !w) -> !t
  %y = tfl.op "CONCATENATION"(%a, %b) records [#crimp.record<index = 4>]
      fields {builtin_options = {axis = 1}} : (!t, !t) -> tensor<1x4xi8>
  return
}

// -----

// The concatenation's activation would be lost.
// CHECK-LABEL: func @activation
// CHECK-COUNT-2: tfl.op "FULLY_CONNECTED"
// CHECK: tfl.op "CONCATENATION"
!t = tensor<1x2xi8>
!w = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @activation(%x: !t) {
  %u = crimp.constant @w : !w
  %v = crimp.constant @w : !w
  %a = tfl.op "FULLY_CONNECTED"(%x, %u) records [#crimp.record<index = 5>] : (!t, !w) -> !t
  %b = tfl.op "FULLY_CONNECTED"(%x, %v) : (!t, !w) -> !t
  %y = tfl.op "CONCATENATION"(%a, %b) records [#crimp.record<index = 4>]
      fields {builtin_options = {axis = 1, fused_activation_function = 1}} : (!t, !t) -> tensor<1x4xi8>
  return
}

// -----

// Slices of one layer read one input.
// CHECK-LABEL: func @other_input
// CHECK-COUNT-2: tfl.op "FULLY_CONNECTED"
// CHECK: tfl.op "CONCATENATION"
!t = tensor<1x2xi8>
!w = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @other_input(%x: !t, %other: !t) {
  %u = crimp.constant @w : !w
  %v = crimp.constant @w : !w
  %a = tfl.op "FULLY_CONNECTED"(%x, %u) records [#crimp.record<index = 5>] : (!t, !w) -> !t
  %b = tfl.op "FULLY_CONNECTED"(%other, %v) : (!t, !w) -> !t
  %y = tfl.op "CONCATENATION"(%a, %b) records [#crimp.record<index = 4>]
      fields {builtin_options = {axis = 1}} : (!t, !t) -> tensor<1x4xi8>
  return
}

// -----

// Slices of one layer have the same options.
// CHECK-LABEL: func @other_options
// CHECK-COUNT-2: tfl.op "FULLY_CONNECTED"
// CHECK: tfl.op "CONCATENATION"
!t = tensor<1x2xi8>
!w = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @other_options(%x: !t) {
  %u = crimp.constant @w : !w
  %v = crimp.constant @w : !w
  %a = tfl.op "FULLY_CONNECTED"(%x, %u) records [#crimp.record<index = 5>] : (!t, !w) -> !t
  %b = tfl.op "FULLY_CONNECTED"(%x, %v) fields {builtin_options = {fused_activation_function = 1}} : (!t, !w) -> !t
  %y = tfl.op "CONCATENATION"(%a, %b) records [#crimp.record<index = 4>]
      fields {builtin_options = {axis = 1}} : (!t, !t) -> tensor<1x4xi8>
  return
}

// -----

// An operator among them could overwrite their input.
// CHECK-LABEL: func @interleaved
// CHECK-COUNT-2: tfl.op "FULLY_CONNECTED"
// CHECK: tfl.op "CONCATENATION"
!t = tensor<1x2xi8>
!w = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @interleaved(%x: !t) {
  %u = crimp.constant @w : !w
  %v = crimp.constant @w : !w
  %a = tfl.op "FULLY_CONNECTED"(%x, %u) records [#crimp.record<index = 5>] : (!t, !w) -> !t
  tfl.op "CALL_ONCE"() : () -> ()
  %b = tfl.op "FULLY_CONNECTED"(%x, %v) : (!t, !w) -> !t
  %y = tfl.op "CONCATENATION"(%a, %b) records [#crimp.record<index = 4>]
      fields {builtin_options = {axis = 1}} : (!t, !t) -> tensor<1x4xi8>
  return
}

// -----

// Something else needs a part.
// CHECK-LABEL: func @part_is_read
// CHECK-COUNT-2: tfl.op "FULLY_CONNECTED"
// CHECK: tfl.op "CONCATENATION"
!t = tensor<1x2xi8>
!w = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
func.func @part_is_read(%x: !t) {
  %u = crimp.constant @w : !w
  %v = crimp.constant @w : !w
  %a = tfl.op "FULLY_CONNECTED"(%x, %u) records [#crimp.record<index = 5>] : (!t, !w) -> !t
  %b = tfl.op "FULLY_CONNECTED"(%x, %v) : (!t, !w) -> !t
  %y = tfl.op "CONCATENATION"(%a, %b) records [#crimp.record<index = 4>]
      fields {builtin_options = {axis = 1}} : (!t, !t) -> tensor<1x4xi8>
  crimp.keep %a : !t
  return
}
