// RUN: crimp-opt %s --crimp-set-target | FileCheck %s --check-prefix=TFLM
// RUN: crimp-opt %s --crimp-set-target=name=litert | FileCheck %s --check-prefix=LITERT
// RUN: crimp-opt %s --crimp-set-target="name=tflm-reference codecs=prune,lut" | FileCheck %s --check-prefix=SOME
// RUN: crimp-opt %s --crimp-set-target=codecs=none | FileCheck %s --check-prefix=NONE
// RUN: not crimp-opt %s --crimp-set-target=name=tpu 2>&1 | FileCheck %s --check-prefix=BAD-NAME
// RUN: not crimp-opt %s --crimp-set-target=codecs=zip 2>&1 | FileCheck %s --check-prefix=BAD-CODEC
// RUN: not crimp-opt %s --crimp-plan 2>&1 | FileCheck %s --check-prefix=UNSET
// RUN: not crimp-opt %s --crimp-apply-spec 2>&1 | FileCheck %s --check-prefix=UNSET

// Asking for a codec does not add it to a target that lacks it.
// RUN: crimp-opt %s --crimp-set-target="name=litert codecs=lut" | FileCheck %s --check-prefix=LITERT

// TFLM: name = "tflm", codecs = ["lut", "huffman", "prune"], element_types = [i1, i8, i16, i32, i64, f32], alignment = 16
// LITERT: name = "litert", codecs = [], element_types = []
// SOME: name = "tflm-reference", codecs = ["lut", "prune"]
// NONE: name = "tflm", codecs = []
// BAD-NAME: error: unknown target 'tpu'
// BAD-CODEC: error: unknown codec 'zip'
// UNSET: error: the module has no target; run crimp-set-target
module {}
