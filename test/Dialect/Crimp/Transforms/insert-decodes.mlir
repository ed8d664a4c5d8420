// RUN: crimp-opt %s --split-input-file --crimp-encode --crimp-prune-buffers --crimp-insert-decodes -o %t.once
// RUN: FileCheck %s --implicit-check-not=crimp.decode < %t.once

// A second run changes nothing.
// RUN: crimp-opt %t.once --split-input-file -o %t.before
// RUN: crimp-opt %t.once --split-input-file --crimp-insert-decodes -o %t.after
// RUN: diff %t.before %t.after

// Each consumer gets its own decode, directly before it. Only the first copy
// keeps the index.
// CHECK-LABEL: func @two_consumers
// CHECK: tfl.op "ABS"
// CHECK-NEXT: %[[A:.+]] = crimp.decode(%[[S:.+]], %[[T:.+]]) records [#crimp.record<index = 1, name = "w">]
// CHECK-NEXT: tfl.op "ADD"(%{{.+}}, %[[A]])
// CHECK-NEXT: %[[B:.+]] = crimp.decode(%[[S]], %[[T]]) records [#crimp.record<name = "w">]
// CHECK-NEXT: tfl.op "MUL"(%{{.+}}, %[[B]])
!t = tensor<4xi8>
crimp.buffer @w align 16 = dense<[1, 0, 0, 2]> : !t
func.func @two_consumers(%x: !t) -> !t {
  %w = crimp.constant @w record <index = 1, name = "w"> plan <codec = prune> : !t
  %0 = tfl.op "ABS"(%x) : (!t) -> !t
  %1 = tfl.op "ADD"(%0, %w) : (!t, !t) -> !t
  %2 = tfl.op "MUL"(%1, %w) : (!t, !t) -> !t
  return %2 : !t
}

// -----

// One decode covers all the compressed tensors that a consumer reads.
// CHECK-LABEL: func @weights_and_bias
// CHECK-DAG: %[[WS:.+]] = crimp.constant {{.*}}"w_encoded"
// CHECK-DAG: %[[WT:.+]] = crimp.constant {{.*}}"w_ancillary"
// CHECK-DAG: %[[BS:.+]] = crimp.constant {{.*}}"b_encoded"
// CHECK-DAG: %[[BT:.+]] = crimp.constant {{.*}}"b_ancillary"
// CHECK: %[[D:.+]]:2 = crimp.decode(%[[WS]], %[[WT]], %[[BS]], %[[BT]]) {{.*}} -> (tensor<2x2xi8>, tensor<2xi32>)
// CHECK-NEXT: tfl.op "FULLY_CONNECTED"(%{{.+}}, %[[D]]#0, %[[D]]#1)
crimp.buffer @w align 16 = dense<[1, 2, 2, 1]> : tensor<4xi8>
crimp.buffer @b align 16 = dense<[0, 9]> : tensor<2xi32>
func.func @weights_and_bias(%x: tensor<1x2xi8>) {
  %b = crimp.constant @b record <name = "b"> plan <codec = prune> : tensor<2xi32>
  %w = crimp.constant @w record <name = "w"> plan <codec = huffman> : tensor<2x2xi8>
  %y = tfl.op "FULLY_CONNECTED"(%x, %w, %b) : (tensor<1x2xi8>, tensor<2x2xi8>, tensor<2xi32>) -> tensor<1x2xi8>
  return
}

// -----

// A tensor that one consumer reads twice is decoded once.
// CHECK-LABEL: func @read_twice
// CHECK: %[[W:[0-9]+]] = crimp.decode
// CHECK-NEXT: tfl.op "MUL"(%[[W]], %[[W]])
!t = tensor<4xi8>
crimp.buffer @w align 16 = dense<3> : !t
func.func @read_twice() {
  %w = crimp.constant @w plan <codec = huffman> : !t
  %y = tfl.op "MUL"(%w, %w) : (!t, !t) -> !t
  return
}

// -----

// Returned constants get one decode, after the last operator. That copy keeps
// the index, by which signatures name it.
// CHECK-LABEL: func @returned
// CHECK: %[[A:.+]] = crimp.decode(%{{[0-9]+}}, %{{[0-9]+}}) :
// CHECK-NEXT: %[[Y:.+]] = tfl.op "ADD"(%{{.+}}, %[[A]])
// CHECK-NEXT: %[[D:.+]]:2 = crimp.decode({{.*}}) records [#crimp.record<index = 1>, #crimp.record<index = 2>]
// CHECK-NEXT: return %[[D]]#0, %[[Y]], %[[D]]#1
!t = tensor<4xi8>
crimp.buffer @a align 16 = dense<3> : !t
crimp.buffer @b align 16 = dense<4> : !t
func.func @returned(%x: !t) -> (!t, !t, !t) {
  %a = crimp.constant @a record <index = 1> plan <codec = huffman> : !t
  %b = crimp.constant @b record <index = 2> plan <codec = huffman> : !t
  %y = tfl.op "ADD"(%x, %a) : (!t, !t) -> !t
  return %a, %y, %b : !t, !t, !t
}

// -----

// An absent optional operand stays absent.
// CHECK-LABEL: func @absent_bias
// CHECK: %[[NONE:.+]] = tfl.absent
// CHECK-NEXT: %[[W:.+]] = crimp.decode
// CHECK-NEXT: tfl.op "FULLY_CONNECTED"(%{{.+}}, %[[W]], %[[NONE]])
!t = tensor<2x2xi8>
crimp.buffer @w align 16 = dense<3> : !t
func.func @absent_bias(%x: !t) {
  %w = crimp.constant @w plan <codec = huffman> : !t
  %none = tfl.absent
  %y = tfl.op "FULLY_CONNECTED"(%x, %w, %none) : (!t, !t, none) -> !t
  return
}

// -----

// A decode that serves two consumers is split, and loses what nothing reads.
// CHECK-LABEL: func @split
// CHECK-NEXT: %[[A:[0-9]+]] = crimp.decode({{.*}}) records [#crimp.record<name = "a">]
// CHECK-NEXT: tfl.op "DEQUANTIZE"(%[[A]])
// CHECK-NEXT: %[[B:[0-9]+]] = crimp.decode({{.*}}) channels [#crimp.channels<count = 4>] records [#crimp.record<name = "b">]
// CHECK-NEXT: tfl.op "DEQUANTIZE"(%[[B]])
!t = tensor<4xi8>
!s = tensor<4xui8>
func.func @split(%s: !s) {
  %d:3 = crimp.decode(%s, %s, %s, %s, %s, %s)
      channels [#crimp.channels<>, #crimp.channels<count = 4>, #crimp.channels<>]
      records [#crimp.record<name = "a">, #crimp.record<name = "b">, #crimp.record<name = "unread">]
      : (!s, !s, !s, !s, !s, !s) -> (!t, !t, !t)
  %0 = tfl.op "DEQUANTIZE"(%d#0) : (!t) -> tensor<4xf32>
  %1 = tfl.op "DEQUANTIZE"(%d#1) : (!t) -> tensor<4xf32>
  return
}
