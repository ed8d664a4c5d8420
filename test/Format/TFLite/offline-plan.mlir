// RUN: crimp-opt %s --crimp-encode --crimp-prune-buffers --crimp-insert-decodes \
// RUN:   | crimp-translate --export-tflite | crimp-translate --import-tflite | FileCheck %s

// The plan grows from three tensors to five. The activations keep offsets 0 and
// 16; the decoded tensor and the new ones are left to the runtime.
// CHECK: "0x01000000{{01000000}}00000000{{05000000}}00000000{{FFFFFFFF}}10000000{{FFFFFFFF}}FFFFFFFF"
!t = tensor<4xi8>
crimp.buffer @w align 16 = dense<1> : !t
crimp.buffer @plan mutable align 16 = dense<[1, 0, 3, 0, 32, 16]> : tensor<6xi32>
func.func @main(%x: !t {crimp.record = #crimp.record<index = 0, fields = {offline_offset = array<i32: 0>}>}) -> !t {
  %w = crimp.constant @w record <index = 1, fields = {offline_offset = array<i32: 32>}> plan <codec = prune> : !t
  %y = tfl.op "ADD"(%x, %w) records [#crimp.record<index = 2, fields = {offline_offset = array<i32: 16>}>] : (!t, !t) -> !t
  return %y : !t
}
tfl.model {version = 3, metadata = [{name = "OfflineMemoryAllocation", buffer = @plan}]}
