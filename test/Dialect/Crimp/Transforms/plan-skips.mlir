// RUN: crimp-opt %s --split-input-file --crimp-set-target --crimp-plan --remarks-filter=crimp --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not="plan <"

// A buffer that a plain tensor shares would be stored twice. The warning names
// both tensors, even across subgraphs.
// CHECK-LABEL: func @shared_with_plain
// CHECK-NEXT: skipped "its buffer is shared with something uncompressed"
!t = tensor<1024xi8>
crimp.buffer @w align 16 = dense<1> : !t
func.func @shared_with_plain(%x: !t) {
  // expected-warning @+1 {{tensor 1 "a" is left alone: it shares its buffer with tensor 2 "b" in subgraph 1, which stays uncompressed}}
  %a = crimp.constant @w record <index = 1, name = "a"> : !t
  %y = tfl.op "ADD"(%x, %a) : (!t, !t) -> !t
  return
}
func.func @plain_reader() {
  // expected-remark @+1 {{tensor 2 "b" in subgraph 1 is not compressed: input 0 of ABS must stay a plain constant}}
  %b = crimp.constant @w record <index = 2, name = "b"> : !t
  %y = tfl.op "ABS"(%b) : (!t) -> !t
  return
}

// -----

// Metadata needs its buffer plain too.
// CHECK-LABEL: func @shared_with_metadata
// CHECK-NEXT: skipped "its buffer is shared with something uncompressed"
!t = tensor<1024xi8>
crimp.buffer @w align 16 = dense<1> : !t
func.func @shared_with_metadata() -> !t {
  // expected-warning @+1 {{it shares its buffer with tfl.model, which stays uncompressed}}
  %w = crimp.constant @w : !t
  return %w : !t
}
tfl.model {metadata_buffer = [@w]}

// -----

// A tensor that nothing reads has no place for a decode.
// CHECK-LABEL: func @unread
// CHECK-NEXT: skipped "nothing reads it"
!t = tensor<1024xi8>
crimp.buffer @w align 16 = dense<1> : !t
func.func @unread() {
  // expected-warning @+1 {{tensor 0 "w" is left alone: nothing reads it}}
  %w = crimp.constant @w record <index = 0, name = "w"> : !t
  crimp.keep %w : !t
  return
}

// -----

// Records cost more than a tiny tensor saves. With no saving lost, an unread
// one gets no warning either.
// CHECK-LABEL: func @tiny
// CHECK-COUNT-2: skipped "no codec makes it smaller"
!t = tensor<32xi8>
crimp.buffer @a align 16 = dense<1> : !t
crimp.buffer @b align 16 = dense<2> : !t
func.func @tiny() -> !t {
  // expected-remark @+1 {{no codec makes it smaller}}
  %a = crimp.constant @a : !t
  // expected-remark @+1 {{no codec makes it smaller}}
  %b = crimp.constant @b : !t
  crimp.keep %b : !t
  return %a : !t
}

// -----

// Variables are never decoded, whether the buffer or the record says so.
// CHECK-LABEL: func @variables
// CHECK-COUNT-2: skipped "it is a variable
!t = tensor<1024xi8>
crimp.buffer @a mutable align 16 = dense<0> : !t
crimp.buffer @b align 16 = dense<0> : !t
func.func @variables() {
  // expected-remark @+1 {{it is a variable, or shares its buffer with one}}
  %a = crimp.constant @a : !t
  // expected-remark @+1 {{is not compressed: it is a variable}}
  %b = crimp.constant @b record <fields = {is_variable = true}> : !t
  %y = tfl.op "ADD"(%a, %b) : (!t, !t) -> !t
  return
}

// -----

// Kernels read shapes while they prepare, before any decode has run. One such
// reader is enough.
// CHECK-LABEL: func @shape_operand
// CHECK-NEXT: skipped "input 1 of RESHAPE
!t = tensor<256xi32>
crimp.buffer @w align 16 = dense<1> : !t
func.func @shape_operand(%x: !t) {
  // expected-remark @+1 {{input 1 of RESHAPE must stay a plain constant}}
  %w = crimp.constant @w : !t
  %0 = tfl.op "ADD"(%x, %w) : (!t, !t) -> !t
  %1 = tfl.op "RESHAPE"(%x, %w) : (!t, !t) -> !t
  return
}

// -----

// A custom operator is not on the list, even under a builtin's name.
// CHECK-LABEL: func @custom_operator
// CHECK-NEXT: skipped "input 1 of ADD
!t = tensor<1024xi8>
crimp.buffer @w align 16 = dense<1> : !t
func.func @custom_operator(%x: !t) {
  // expected-remark @+1 {{input 1 of ADD must stay a plain constant}}
  %w = crimp.constant @w : !t
  %y = tfl.op custom "ADD"(%x, %w) : (!t, !t) -> !t
  return
}

// -----

// What a tensor is, or who holds it, can rule it out too.
// CHECK-LABEL: func @unsuitable
// CHECK-COUNT-4: skipped "
!t = tensor<1024xi8>
crimp.buffer @w align 16 = dense<1> : !t
func.func @unsuitable() -> (tensor<4096xi8>, tensor<512xf16>, !t, !t) {
  // expected-remark @+1 {{its buffer is not a dense array of its elements}}
  %sparse = crimp.constant @w opaque : tensor<4096xi8>
  // expected-remark @+1 {{the target does not decode f16}}
  %half = crimp.constant @w : tensor<512xf16>
  // expected-remark @+1 {{it is already encoded}}
  %stream = crimp.constant @w : !t
  // expected-remark @+1 {{crimp.keep cannot read a decoded tensor}}
  %kept = crimp.constant @w : !t
  crimp.keep %kept : !t
  %decoded = crimp.decode(%stream, %stream) : (!t, !t) -> !t
  return %sparse, %half, %kept, %decoded : tensor<4096xi8>, tensor<512xf16>, !t, !t
}
