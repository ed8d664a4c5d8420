// RUN: crimp-translate --import-tflite %examples/digits.tflite -o %t.mlir
// RUN: crimp-opt %t.mlir --crimp-set-target --tfl-requantize=price=1e-6 --crimp-compress-tflite \
// RUN:   | crimp-translate --export-tflite -o %t.tflite
// RUN: crimp inspect %t.tflite | FileCheck %s
// RUN: not crimp-opt %t.mlir --tfl-requantize 2>&1 | FileCheck %s --check-prefix=NO-TARGET

// Without loss, it takes over 40,000 bytes.
// CHECK: (tflite, {{[12][0-9]}},{{[0-9]+}} bytes)
// NO-TARGET: error: expected a positive price, and a target from crimp-set-target
