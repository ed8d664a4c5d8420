// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: touch empty.tflite
// RUN: not crimp-translate --import-tflite empty.tflite 2>&1 | FileCheck %s --check-prefix=NOTHING
// NOTHING: error: empty.tflite: the file is empty

// RUN: not crimp-translate --import-tflite %s 2>&1 | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: not a TFLite model: it lacks the identifier TFL3

// RUN: crimp-translate --export-tflite old-format.mlir -o old.tflite
// RUN: not crimp-translate --import-tflite old.tflite 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: error: old.tflite: the model uses COMPRESSION_METADATA

// RUN: head -c 40 old.tflite > cut.tflite
// RUN: not crimp-translate --import-tflite cut.tflite 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: error: cut.tflite: {{.*}}truncated

// RUN: crimp-translate --export-tflite short.mlir | not crimp-translate --import-tflite 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: subgraph 0: tensor 0 "w" needs 8 bytes, but its buffer has 4

// RUN: crimp-translate --export-tflite trailer.mlir | not crimp-translate --import-tflite 2>&1 | FileCheck %s --check-prefix=TRAILER
// TRAILER: bytes follow the model, and the custom operator Mine may refer to them

//--- old-format.mlir
crimp.buffer @m align 16 = dense<1> : tensor<4xi8>
tfl.model {version = 3, metadata = [{name = "COMPRESSION_METADATA", buffer = @m}]}

//--- short.mlir
crimp.buffer @w align 16 = dense<1> : tensor<4xi8>
func.func @main() -> tensor<8xi8> {
  %w = crimp.constant @w opaque record <name = "w"> : tensor<8xi8>
  return %w : tensor<8xi8>
}

//--- trailer.mlir
func.func @main() {
  tfl.op custom "Mine"() : () -> ()
  return
}
tfl.model {version = 3} trailer dense<1> : tensor<4xi8>
