// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: echo old > out.tflite

// DEFINE: %{refuse} = not crimp-translate --export-tflite -o out.tflite

// RUN: %{refuse} nested-module.mlir 2>&1 | FileCheck %s --check-prefix=NESTED-MODULE
// NESTED-MODULE: error: TFLite cannot express builtin.module

// RUN: %{refuse} call.mlir 2>&1 | FileCheck %s --check-prefix=CALL
// CALL: error: TFLite cannot express func.call

// RUN: %{refuse} declaration.mlir 2>&1 | FileCheck %s --check-prefix=DECLARATION
// DECLARATION: error: @main must be one block that takes and gives ranked tensors

// RUN: %{refuse} scalar-argument.mlir 2>&1 | FileCheck %s --check-prefix=SCALAR-ARGUMENT
// SCALAR-ARGUMENT: error: @main must be one block that takes and gives ranked tensors

// RUN: %{refuse} alignment.mlir 2>&1 | FileCheck %s --check-prefix=ALIGNMENT
// ALIGNMENT: error: @w asks for an alignment of 64, but TFLite gives 16

// RUN: %{refuse} negative-index.mlir 2>&1 | FileCheck %s --check-prefix=NEGATIVE-INDEX
// NEGATIVE-INDEX: error: the index of tensor -1 is out of range

// RUN: %{refuse} same-index.mlir 2>&1 | FileCheck %s --check-prefix=SAME-INDEX
// SAME-INDEX: error: tensor 0 "b" has the index of a different tensor

// RUN: %{refuse} signature.mlir 2>&1 | FileCheck %s --check-prefix=SIGNATURE
// SIGNATURE: error: a signature or block-wise quantization refers to tensor 3, which does not exist

// RUN: %{refuse} element-type.mlir 2>&1 | FileCheck %s --check-prefix=ELEMENT-TYPE
// ELEMENT-TYPE: error: TFLite has no element type for tensor

// RUN: %{refuse} dimension.mlir 2>&1 | FileCheck %s --check-prefix=DIMENSION
// DIMENSION: error: tensor is too large for TFLite

// RUN: %{refuse} builtin.mlir 2>&1 | FileCheck %s --check-prefix=BUILTIN
// BUILTIN: error: there is no builtin operator FROBNICATE

// RUN: %{refuse} metadata.mlir 2>&1 | FileCheck %s --check-prefix=METADATA
// METADATA: error: a 'buffer' field does not name a crimp.buffer

// RUN: %{refuse} offline-plan.mlir 2>&1 | FileCheck %s --check-prefix=OFFLINE-PLAN
// OFFLINE-PLAN: error: OfflineMemoryAllocation must be a whole plan

// RUN: %{refuse} trailer.mlir 2>&1 | FileCheck %s --check-prefix=TRAILER
// TRAILER: error: the trailer has no bytes

// RUN: %{refuse} unknown-field.mlir 2>&1 | FileCheck %s --check-prefix=UNKNOWN-FIELD
// UNKNOWN-FIELD: error: {{.*}}Model has no field 'colour'

// RUN: %{refuse} field-type.mlir 2>&1 | FileCheck %s --check-prefix=FIELD-TYPE
// FIELD-TYPE: error: the value of {{.*}}Model.version does not fit its type

// RUN: %{refuse} late-reader.mlir 2>&1 | FileCheck %s --check-prefix=LATE-READER
// LATE-READER: error: cannot decode tensor "w": a decoded tensor lives only until the next operator

// RUN: %{refuse} channels.mlir 2>&1 | FileCheck %s --check-prefix=CHANNELS
// CHANNELS: error: the channels of tensor "w" differ from those of its quantization

// RUN: %{refuse} computed-stream.mlir 2>&1 | FileCheck %s --check-prefix=COMPUTED-STREAM
// COMPUTED-STREAM: error: cannot decode tensor: its stream and ancillary data must be constants

// A decode must also suit the module's target.
// RUN: crimp-opt operand.mlir --crimp-set-target | %{refuse} 2>&1 | FileCheck %s --check-prefix=OPERAND
// RUN: crimp-opt operand.mlir --crimp-set-target=name=litert | %{refuse} 2>&1 | FileCheck %s --check-prefix=TARGET
// OPERAND: error: cannot decode tensor "w": input 0 of ABS must stay a plain constant
// TARGET: error: cannot decode tensor "w": the target 'litert' does not decode its type with lut

// No refusal touched the output.
// RUN: echo old | diff - out.tflite

// The pass that the message names is the cure.
// RUN: crimp-opt late-reader.mlir --crimp-insert-decodes | crimp-translate --export-tflite -o out.tflite

//--- nested-module.mlir
module @a {}
module @b {}

//--- call.mlir
func.func @main() {
  func.call @main() : () -> ()
  return
}

//--- declaration.mlir
func.func private @main()

//--- scalar-argument.mlir
func.func @main(%x: f32) {
  return
}

//--- alignment.mlir
crimp.buffer @w align 64 = dense<1> : tensor<4xi8>

//--- negative-index.mlir
func.func @main() {
  %0 = tfl.tensor record <index = -1> : tensor<f32>
  return
}

//--- same-index.mlir
func.func @main() {
  %0 = tfl.tensor record <index = 0, name = "a"> : tensor<f32>
  %1 = tfl.tensor record <index = 0, name = "b"> : tensor<f32>
  return
}

//--- signature.mlir
func.func @main() {
  return
}
tfl.model {signature_defs = [{outputs = [{tensor_index = 3}]}]}

//--- element-type.mlir
func.func @main(%x: tensor<4xi7>) {
  return
}

//--- dimension.mlir
func.func @main(%x: tensor<2147483648xi8>) {
  return
}

//--- builtin.mlir
func.func @main() {
  tfl.op "FROBNICATE"() : () -> ()
  return
}

//--- metadata.mlir
tfl.model {metadata = [{name = "m", buffer = @missing}]}

//--- offline-plan.mlir
crimp.buffer @plan mutable align 16 = dense<[1, 0, 5]> : tensor<3xi32>
tfl.model {metadata = [{name = "OfflineMemoryAllocation", buffer = @plan}]}

//--- trailer.mlir
tfl.model {} trailer dense_resource<__elided__> : tensor<4xi8>

//--- unknown-field.mlir
tfl.model {colour = "red"}

//--- field-type.mlir
tfl.model {version = "three"}

//--- late-reader.mlir
crimp.buffer @s align 16 = dense<0x60> : tensor<1xi8>
crimp.buffer @t align 16 = dense<[0, 1, 0, 0, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7]> : tensor<18xi8>
func.func @main() {
  %s = crimp.constant @s : tensor<1xui8>
  %t = crimp.constant @t : tensor<18xui8>
  %w = crimp.decode(%s, %t) records [#crimp.record<name = "w">] : (tensor<1xui8>, tensor<18xui8>) -> tensor<4xi8>
  tfl.op "CALL_ONCE"() : () -> ()
  %y = tfl.op "DEQUANTIZE"(%w) : (tensor<4xi8>) -> tensor<4xf32>
  return
}

//--- channels.mlir
crimp.buffer @s align 16 = dense<0x60> : tensor<1xi8>
crimp.buffer @t align 16 = dense<[0, 1, 0, 0, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7]> : tensor<18xi8>
func.func @main() {
  %s = crimp.constant @s : tensor<1xui8>
  %t = crimp.constant @t : tensor<18xui8>
  %w = crimp.decode(%s, %t) channels [#crimp.channels<count = 4>] records [#crimp.record<name = "w">] : (tensor<1xui8>, tensor<18xui8>) -> tensor<4xi8>
  %y = tfl.op "DEQUANTIZE"(%w) : (tensor<4xi8>) -> tensor<4xf32>
  return
}

//--- computed-stream.mlir
func.func @main(%s: tensor<4xui8>) {
  %w = crimp.decode(%s, %s) : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi8>
  return
}

//--- operand.mlir
crimp.buffer @s align 16 = dense<0x60> : tensor<1xi8>
crimp.buffer @t align 16 = dense<[0, 1, 0, 0, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7]> : tensor<18xi8>
func.func @main() {
  %s = crimp.constant @s : tensor<1xui8>
  %t = crimp.constant @t : tensor<18xui8>
  %w = crimp.decode(%s, %t) records [#crimp.record<name = "w">] : (tensor<1xui8>, tensor<18xui8>) -> tensor<4xi8>
  %y = tfl.op "ABS"(%w) : (tensor<4xi8>) -> tensor<4xi8>
  return
}
