// RUN: rm -rf %t && split-file %s %t && cd %t

// Eight values in four pairs. As the price rises they stay exact, then merge in
// pairs (1, 5, 17 and 21), then in fours (3 and 19).
// RUN: crimp-opt pairs.mlir --crimp-palettize=price=0 | FileCheck %s --check-prefix=EXACT
// RUN: crimp-opt pairs.mlir --crimp-palettize=price=5e-5 | FileCheck %s --check-prefix=FOUR
// RUN: crimp-opt pairs.mlir --crimp-palettize=price=1 | FileCheck %s --check-prefix=TWO
// EXACT-NOT: palette
// FOUR-DAG: f32_palette4: "0x04000000{{(0000803F0000803F0000A0400000A04000008841000088410000A8410000A841)+}}"
// FOUR-DAG: f16_palette4: "0x04000000{{(003C003C00450045404C404C404D404D)+}}"
// FOUR-DAG: bf16_palette4: "0x04000000{{(803F803FA040A04088418841A841A841)+}}"
// TWO: f32_palette2: "0x04000000{{((00004040)+(00009841)+)+}}"

// The planner then finds the width that was paid for.
// RUN: crimp-opt pairs.mlir --crimp-palettize=price=5e-5 --crimp-plan | FileCheck %s --check-prefix=PLAN
// PLAN-COUNT-3: plan <codec = lut, width = 2>

// Nothing changes where nothing would be saved: without a LUT, or with tables
// that are larger than the tensor.
// RUN: crimp-opt pairs.mlir --crimp-set-target="name=crimp codecs=float" --crimp-palettize=price=1 | FileCheck %s --check-prefix=EXACT
// RUN: crimp-opt pairs.mlir --crimp-set-target=name=litert --crimp-palettize=price=1 | FileCheck %s --check-prefix=EXACT
// RUN: crimp-opt pairs.mlir --crimp-set-target=name=executorch --crimp-palettize=price=1 | FileCheck %s --check-prefix=EXACT

// At any price only weights change, and a sparse one keeps its zeros.
// RUN: crimp-opt kinds.mlir --crimp-palettize=price=1e9 | FileCheck %s --check-prefix=KINDS --implicit-check-not=_palette
// KINDS: crimp.buffer @weight {{.*}}<weight_palette2>
// KINDS: crimp.buffer @sparse {{.*}}<sparse_palette2>
// KINDS: weight_palette2:
// KINDS: sparse_palette2: "0x04000000{{(00000000)+}}0000204100002041"

// RUN: echo "" | not crimp-opt --crimp-palettize 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: the module has no target

//--- pairs.mlir
module attributes {crimp.target = #crimp.target<name = "tflm", codecs = ["lut"],
    element_types = [f32, f16, bf16], alignment = 4, costs = <buffer_bytes = 0>>} {
  crimp.buffer @f32 align 4 = dense<[
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5,
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5,
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5,
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5]> : tensor<64xf32>
  crimp.buffer @f16 align 4 = dense<[
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5,
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5,
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5,
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5]> : tensor<64xf16>
  crimp.buffer @bf16 align 4 = dense<[
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5,
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5,
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5,
    0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5, 0.5, 1.5, 4.5, 5.5, 16.5, 17.5, 20.5, 21.5]> : tensor<64xbf16>
  func.func @main() {
    %0 = crimp.constant @f32 : tensor<8x8xf32>
    %1 = crimp.constant @f16 : tensor<8x8xf16>
    %2 = crimp.constant @bf16 : tensor<8x8xbf16>
    tfl.op "CONCATENATION"(%0, %1, %2) : (tensor<8x8xf32>, tensor<8x8xf16>, tensor<8x8xbf16>) -> ()
    return
  }
}

//--- kinds.mlir
!v = tensor<8xf32>
!w = tensor<2x4xf32>
module attributes {crimp.target = #crimp.target<name = "tflm", codecs = ["lut"],
    element_types = [f32, i32], alignment = 1, costs = <buffer_bytes = 0>>} {
  crimp.buffer @weight align 4 = dense<[1., 2., 3., 4., 5., 6., 7., 8.]> : !v
  crimp.buffer @sparse align 4 = dense<[0., 0., 0., 0., 1., 2., 9., 11.]> : !v
  crimp.buffer @bias align 4 = dense<[1., 2., 3., 4., 5., 6., 7., 8.]> : !v
  crimp.buffer @nan align 4 = dense<[1., 2., 3., 4., 5., 6., 7., 0x7FC00000]> : !v
  crimp.buffer @mask align 4 = dense<[1., 2., 3., 4., 5., 6., 7., -1.e9]> : !v
  crimp.buffer @returned align 4 = dense<[1., 2., 3., 4., 5., 6., 7., 8.]> : !v
  crimp.buffer @plain_alias align 4 = dense<[1., 2., 3., 4., 5., 6., 7., 8.]> : !v
  crimp.buffer @integer_alias align 4 = dense<[1., 2., 3., 4., 5., 6., 7., 8.]> : !v
  crimp.buffer @variable mutable align 4 = dense<[1., 2., 3., 4., 5., 6., 7., 8.]> : !v

  func.func @main() -> !w {
    %0 = crimp.constant @weight : !w
    %1 = crimp.constant @sparse : !w
    %2 = crimp.constant @bias : tensor<1x1x8xf32>
    %3 = crimp.constant @nan : !w
    %4 = crimp.constant @mask : !w
    %5 = crimp.constant @plain_alias : !w
    %6 = crimp.constant @integer_alias : !w
    %7 = crimp.constant @integer_alias : tensor<2x4xi32>
    %8 = crimp.constant @variable : !w
    tfl.op "CONCATENATION"(%0, %1, %2, %3, %4, %5, %6, %7, %8)
      : (!w, !w, tensor<1x1x8xf32>, !w, !w, !w, !w, tensor<2x4xi32>, !w) -> ()
    %plain = crimp.constant @plain_alias : !w
    tfl.op "TANH"(%plain) : (!w) -> ()
    %returned = crimp.constant @returned : !w
    return %returned : !w
  }
}
