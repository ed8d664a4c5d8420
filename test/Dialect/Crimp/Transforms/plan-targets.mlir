// The operands that may be decoded depend on the target.
// RUN: crimp-opt %s --crimp-set-target=name=tflm --crimp-plan | FileCheck %s --check-prefix=TFLM
// RUN: crimp-opt %s --crimp-set-target=name=tflm-reference --crimp-plan | FileCheck %s --check-prefix=REFERENCE
// RUN: crimp-opt %s --crimp-set-target=name=litert --crimp-plan | FileCheck %s --check-prefix=LITERT

// Planning again replaces the earlier outcome.
// RUN: crimp-opt %s --crimp-set-target=name=tflm --crimp-plan \
// RUN:   | crimp-opt --crimp-set-target=name=tflm-reference --crimp-plan | FileCheck %s --check-prefix=REFERENCE

// TFLM: @feature skipped "CMSIS-NN needs the weights of SVDF plain; with the reference kernels, use --target=tflm-reference"
// TFLM: @time plan <
// REFERENCE: @feature plan <{{[^>]+}}> :
// REFERENCE: @time plan <
// LITERT-COUNT-2: skipped "no codec is enabled for the target litert"
!w = tensor<32x32xi8>
!x = tensor<1x32xi8>
crimp.buffer @feature align 16 = dense<1> : !w
crimp.buffer @time align 16 = dense<2> : !w
func.func @main(%x: !x) -> !x {
  %feature = crimp.constant @feature : !w
  %time = crimp.constant @time : !w
  %y = tfl.op "SVDF"(%x, %feature, %time) : (!x, !w, !w) -> !x
  return %y : !x
}
