// What looks droppable, but that something reads.
// RUN: crimp-opt %s --split-input-file --crimp-set-target --tfl-strip=level=safe | FileCheck %s --check-prefix=SAFE
// RUN: crimp-opt %s --split-input-file --crimp-set-target --tfl-strip=level=all | FileCheck %s --check-prefix=TFLM
// RUN: crimp-opt %s --split-input-file --crimp-set-target=name=litert --tfl-strip=level=all | FileCheck %s --check-prefix=LITERT

// TFLM-LABEL: func @quantization
!t = tensor<2xi8>
!b = tensor<2xi32>
#scaled = #crimp.record<fields = {quantization = {scale = array<f32: 1.0, 2.0>, zero_point = array<i64: 0, 1>}}>
crimp.buffer @b align 16 = dense<1> : !b
func.func @quantization(%x: !t) {
  // Zero points that differ stay, as does the bias of anything but a convolution.
  // TFLM-NEXT: zero_point = array<i64: 0, 1>
  %dense = crimp.constant @b record #scaled : !b
  %0 = tfl.op "FULLY_CONNECTED"(%x, %x, %dense) : (!t, !t, !b) -> !t
  // The decoder counts a bias's tables by its scales.
  // TFLM: scale = {{.*}} channels <count = 2> plan
  %tables = crimp.constant @b record #scaled channels <count = 2> plan <codec = lut, width = 1, per_channel = true> : !b
  %1 = tfl.op "CONV_2D"(%x, %x, %tables) : (!t, !t, !b) -> !t
  // A shape that is computed stays an operand.
  // TFLM: tfl.op "RESHAPE"(%arg0, %arg0)
  %2 = tfl.op "RESHAPE"(%x, %x) : (!t, !t) -> !t
  return
}

// -----

// A signature can expose an inner tensor, and is LiteRT's only way into a later
// subgraph.
// SAFE-LABEL: func @second
// SAFE-NEXT: tfl.tensor record <index = 0, name = "exposed">
// SAFE-NEXT: tfl.tensor record <index = 1> :
// LITERT-LABEL: func @second
// LITERT-SAME: name = "VALIDATION:main"
// LITERT: tfl.model {signature_defs =
// TFLM-LABEL: func @second() {
// TFLM: tfl.model {}
func.func @first() {
  return
}
func.func @second() attributes {tfl.fields = {name = "VALIDATION:main"}} {
  %0 = tfl.tensor record <index = 0, name = "exposed"> : tensor<f32>
  %1 = tfl.tensor record <index = 1, name = "hidden"> : tensor<f32>
  return
}
tfl.model {signature_defs = [{subgraph_index = 1, outputs = [{name = "y", tensor_index = 0}]}]}
