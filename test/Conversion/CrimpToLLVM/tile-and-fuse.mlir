// RUN: crimp-opt %s --crimp-lower-to-arena | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: crimp-opt %s --crimp-lower-to-arena='dot=x86 vector-bits=256' | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: crimp-opt %s --crimp-lower-to-arena='dot=x86 vector-bits=512' | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: crimp-opt %s --crimp-lower-to-arena='dot=vnni vector-bits=512' | FileCheck %s --check-prefixes=CHECK,VNNI
// RUN: crimp-opt %s --crimp-lower-to-arena=dot=aarch64 | FileCheck %s --check-prefixes=CHECK,SDOT
// RUN: not crimp-opt %s --crimp-lower-to-arena='dot=aarch64 vector-bits=256' 2>&1 | FileCheck %s --check-prefix=WIDE

// WIDE: those dot products have no vectors of 256 bits

crimp.buffer @stream align 16 = dense<80> : tensor<2304xi8>
crimp.buffer @table align 16 = dense<[0, 1, 0, 0, 1, -15, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7]> : tensor<18xi8>

// Neither the padded input nor the sums exist, and the 18,432 weights come in
// parts.
// CHECK-LABEL: func.func @main
// CHECK-SAME: crimp.constants = [{{.*}} type = tensor<18432xi8>
// CHECK-NOT: {{memref<1x18x18x16xi8>|memref<1x16x16x128xi32>|crimp.fetch 0}}
// CHECK: crimp.fetch_part 0
// CHECK-NOT: {{memref<1x18x18x16xi8>|memref<1x16x16x128xi32>}}
// PLAIN: arith.muli {{.*}} : vector<4xi32>
// PLAIN-NOT: llvm.call_intrinsic
// AVX2: llvm.call_intrinsic "llvm.x86.avx2.pmadd.wd"
// AVX512: llvm.call_intrinsic "llvm.x86.avx512.pmaddw.d.512"
// VNNI: llvm.call_intrinsic "llvm.x86.avx512.vpdpbusd.512"
// SDOT: llvm.call_intrinsic "llvm.aarch64.neon.sdot"
func.func @main(%x: tensor<1x16x16x16xi8>, %bias: tensor<128xi32>) -> tensor<1x16x16x128xi8> {
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %wide_zero = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %multiplier = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<40> : tensor<1xi8>} : () -> tensor<1xi8>
  %stream = crimp.constant @stream : tensor<2304xui8>
  %table = crimp.constant @table : tensor<18xui8>
  %w = crimp.decode(%stream, %table) : (tensor<2304xui8>, tensor<18xui8>) -> tensor<128x3x3x16xi8>
  %sums = tosa.conv2d %x, %w, %bias, %zero, %zero
    {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
    : (tensor<1x16x16x16xi8>, tensor<128x3x3x16xi8>, tensor<128xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x16x16x128xi32>
  %y = tosa.rescale %sums, %multiplier, %shift, %wide_zero, %zero
    {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true}
    : (tensor<1x16x16x128xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x16x16x128xi8>
  return %y : tensor<1x16x16x128xi8>
}
