// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: crimp-opt model.mlir --crimp-set-target -o tflm.mlir

// Exactly the listed tensors are planned, by index or by name.
// RUN: crimp-opt tflm.mlir --crimp-apply-spec=file=good.yaml 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GOOD --implicit-check-not="plan <" --implicit-check-not=warning
// GOOD: "w"> channels <count = 4> plan <codec = lut, width = 2, per_channel = true>
// GOOD: "a"> plan <codec = huffman, table = 3>
// GOOD: "b"> plan <codec = huffman, table = 3>
// GOOD: func @second
// GOOD: "w"> plan <codec = prune>

// With no table mode, the smaller is taken.
// RUN: crimp-opt tflm.mlir --crimp-apply-spec=file=unstated.yaml | FileCheck %s --check-prefix=UNSTATED
// UNSTATED: "w"> channels <count = 4> plan <codec = lut, width = 2> :

// Slices get a table number of their own, and an oversized slice means none.
// RUN: crimp-opt tflm.mlir --crimp-apply-spec=file=sliced.yaml | FileCheck %s --check-prefix=SLICED
// RUN: crimp-opt tflm.mlir --crimp-apply-spec=file=one-slice.yaml | FileCheck %s --check-prefix=ONE-SLICE
// SLICED: "w"> channels <count = 4> plan <codec = huffman, table = 1, slice = 2>
// ONE-SLICE: "w"> channels <count = 4> plan <codec = huffman> :

// RUN: crimp-opt tflm.mlir --crimp-apply-spec=file=warnings.yaml -o warned.mlir 2> warnings.txt
// RUN: FileCheck %s --check-prefix=WARN --implicit-check-not=warning: < warnings.txt
// RUN: FileCheck %s --check-prefix=WARNED --implicit-check-not="plan <" < warned.mlir
// WARN: warning: warnings.yaml:5: {{.*}}colour
// WARN: warning: warnings.yaml:2: index_bitwidth 7 is more than the 1 that tensor 6 "tiny" needs
// WARN: warning: tensor 2 "a" is left alone: it shares its buffer with tensor 3 "b", which stays uncompressed
// WARN: warning: tensor 5 "unread" is left alone: nothing reads it
// WARN: warning: warnings.yaml:2: tensor 6 "tiny" grows from 4 to {{[0-9]+}} bytes
// WARNED: "tiny"> plan <codec = lut, width = 7>

// Every bad entry is reported in one run.
// RUN: not crimp-opt tflm.mlir --crimp-apply-spec=file=errors.yaml 2>&1 | FileCheck %s --check-prefix=ERROR --implicit-check-not=error:
// ERROR: error: errors.yaml:2: subgraph 2 is out of range: the model has 2
// ERROR: error: errors.yaml:3: tensor 99 is out of range: subgraph 0 has 8 tensors
// ERROR: error: errors.yaml:4: tensor 1 "w" is not named "v"
// ERROR: error: errors.yaml:5: no tensor is named "v"
// ERROR: error: errors.yaml:6: the name fits both tensor 1 "w" and tensor 0 "w" in subgraph 1; give an index
// ERROR: error: errors.yaml:7: cannot compress tensor 0 "x": it is not a constant
// ERROR: error: errors.yaml:8: cannot compress tensor 4 "shape": input 1 of RESHAPE must stay a plain constant
// ERROR: error: errors.yaml:9: cannot compress tensor 1 "w": index_bitwidth 8 is not from 1 to 7
// ERROR: error: errors.yaml:10: cannot compress tensor 1 "w": index_bitwidth 1 is too small: its 4 distinct values need 2 bits
// ERROR: error: errors.yaml:11: cannot compress tensor 1 "w": the runtime takes its channels from the quantized axis, which is 0, not 1
// ERROR: error: errors.yaml:12: cannot compress tensor 1 "w": axis 2 is out of range for rank 2
// ERROR: error: errors.yaml:13: cannot compress tensor 2 "a": {{.*}}gives it one table since it is not quantized per channel
// ERROR: error: errors.yaml:14: cannot compress tensor 6 "tiny": Huffman takes only 8- and 16-bit integers
// ERROR: error: errors.yaml:15: cannot compress tensor 1 "w": slice_channels 1 is less than 2
// ERROR: error: errors.yaml:16: cannot compress tensor 2 "a": it is not the weights of a single layer that can be sliced
// ERROR: error: errors.yaml:18: line 17 gives tensor 1 "w" another method

// RUN: not crimp-opt model.mlir --crimp-set-target=codecs=lut --crimp-apply-spec=file=one-slice.yaml 2>&1 | FileCheck %s --check-prefix=DISABLED
// RUN: not crimp-opt tflm.mlir --crimp-apply-spec=file=missing.yaml 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not crimp-opt tflm.mlir --crimp-apply-spec=file=malformed.yaml 2>&1 | FileCheck %s --check-prefix=MALFORMED
// DISABLED: error: one-slice.yaml:1: cannot compress tensor 1 "w": the codec huffman is not enabled
// MISSING: error: missing.yaml: cannot read:
// MALFORMED: error: malformed.yaml:1: {{.*}}zip

//--- model.mlir
!t = tensor<256xi8>
crimp.buffer @w align 16 = dense<0x01020304> : tensor<64xi32>
crimp.buffer @aliased align 16 = dense<0x01010203> : tensor<64xi32>
crimp.buffer @shape align 16 = dense<4> : tensor<1xi32>
crimp.buffer @unread align 16 = dense<1> : !t
crimp.buffer @tiny align 16 = dense<1.0> : tensor<1xf32>
crimp.buffer @zeros align 16 = dense<0> : !t
func.func @first(%x: tensor<1x64xi8> {crimp.record = #crimp.record<index = 0, name = "x">}) -> (!t, !t, tensor<1xf32>) {
  %w = crimp.constant @w record <index = 1, name = "w"> channels <count = 4> : tensor<4x64xi8>
  %a = crimp.constant @aliased record <index = 2, name = "a"> : !t
  %b = crimp.constant @aliased record <index = 3, name = "b"> : !t
  %shape = crimp.constant @shape record <index = 4, name = "shape"> : tensor<1xi32>
  %unread = crimp.constant @unread record <index = 5, name = "unread"> : !t
  %tiny = crimp.constant @tiny record <index = 6, name = "tiny"> : tensor<1xf32>
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) records [#crimp.record<index = 7>] : (tensor<1x64xi8>, tensor<4x64xi8>) -> tensor<1x4xi8>
  %z = tfl.op "RESHAPE"(%y, %shape) : (tensor<1x4xi8>, tensor<1xi32>) -> tensor<4xi8>
  crimp.keep %unread : !t
  return %a, %b, %tiny : !t, !t, tensor<1xf32>
}
func.func @second() -> !t {
  %w = crimp.constant @zeros record <index = 0, name = "w"> : !t
  return %w : !t
}

//--- good.yaml
tensors:
  - {subgraph: 0, tensor: 1, compression: [lut: {index_bitwidth: 2, per_channel: {axis: 0}}]}
  - {name: a, compression: [huffman: {table: 3}]}
  - {tensor: 3, name: b, compression: [huffman: {table: 3}]}
  - {subgraph: 1, name: w, compression: [pruning]}

//--- unstated.yaml
tensors: [{tensor: 1, compression: [lut: {index_bitwidth: 2}]}]

//--- sliced.yaml
tensors:
  - {tensor: 1, slice_channels: 2, compression: [huffman]}
  - {subgraph: 1, tensor: 0, compression: [huffman: {table: 0}]}

//--- one-slice.yaml
tensors: [{tensor: 1, slice_channels: 9, compression: [huffman]}]

//--- warnings.yaml
tensors:
  - {name: tiny, compression: [lut: {index_bitwidth: 7}]}
  - {name: a, compression: [huffman]}
  - {name: unread, compression: [huffman]}
colour: red

//--- errors.yaml
tensors:
  - {subgraph: 2, tensor: 0, compression: [huffman]}
  - {tensor: 99, compression: [huffman]}
  - {tensor: 1, name: v, compression: [huffman]}
  - {name: v, compression: [huffman]}
  - {name: w, compression: [huffman]}
  - {tensor: 0, compression: [huffman]}
  - {tensor: 4, compression: [pruning]}
  - {tensor: 1, compression: [lut: {index_bitwidth: 8}]}
  - {tensor: 1, compression: [lut: {index_bitwidth: 1}]}
  - {tensor: 1, compression: [lut: {index_bitwidth: 2, per_channel: {axis: 1}}]}
  - {tensor: 1, compression: [lut: {index_bitwidth: 2, per_channel: {axis: 2}}]}
  - {tensor: 2, compression: [lut: {index_bitwidth: 1, per_channel: {axis: 0}}]}
  - {tensor: 6, compression: [huffman]}
  - {tensor: 1, slice_channels: 1, compression: [huffman]}
  - {tensor: 2, slice_channels: 2, compression: [huffman]}
  - {tensor: 1, compression: [huffman]}
  - {tensor: 1, compression: [pruning]}

//--- malformed.yaml
tensors: [{tensor: 1, compression: [zip]}]
