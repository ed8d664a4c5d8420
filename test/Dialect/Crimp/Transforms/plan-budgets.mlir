// RUN: crimp-opt %s --crimp-set-target -o %t

// The weights take 16 KiB when decoded whole. A layer is cut only if it must be.
// RUN: crimp-opt %t --crimp-plan | FileCheck %s --check-prefix=WHOLE
// RUN: crimp-opt %t --crimp-plan=max-arena=32000 | FileCheck %s --check-prefix=WHOLE
// RUN: crimp-opt %t --crimp-plan=max-arena=12000 | FileCheck %s --check-prefix=HALVES
// RUN: crimp-opt %t --crimp-plan=max-arena=8000 | FileCheck %s --check-prefix=SMALLER
// RUN: crimp-opt %t --crimp-plan=max-arena=1500 | FileCheck %s --check-prefix=NONE
// WHOLE: @w plan <codec = huffman> :
// HALVES: @w plan <codec = huffman, table = 0, slice = 32> :
// SMALLER: @w plan <codec = huffman, table = 0, slice = {{[12]?[0-9]}}> :
// NONE: @w skipped "it does not fit the arena or time budget"

// A share of the saving pays for arena that the fixed budget lacks.
// RUN: crimp-opt %t --crimp-plan="max-arena=1500 arena-share=0.5" | FileCheck %s --check-prefix=SMALLER

// Under a limit on time, a faster codec replaces the smallest.
// RUN: crimp-opt %t --crimp-plan=max-slowdown=100 | FileCheck %s --check-prefix=WHOLE
// RUN: crimp-opt %t --crimp-plan=max-slowdown=8 | FileCheck %s --check-prefix=FAST
// RUN: crimp-opt %t --crimp-plan=max-slowdown=1.01 | FileCheck %s --check-prefix=NONE
// FAST: @w plan <codec = lut, width = 2> :

// Six bytes in eight are 1, which suits Huffman best.
crimp.buffer @w align 16 = dense<0x0101010101010203> : tensor<2048xi64>
func.func @main(%x: tensor<1x256xi8>) -> tensor<1x64xi8> {
  %w = crimp.constant @w : tensor<64x256xi8>
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) : (tensor<1x256xi8>, tensor<64x256xi8>) -> tensor<1x64xi8>
  return %y : tensor<1x64xi8>
}
