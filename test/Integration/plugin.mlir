// DEFINE: %{plugin} = %libraries/CrimpPlugin.so
// DEFINE: %{stock} = mlir-opt --load-dialect-plugin=%{plugin} --load-pass-plugin=%{plugin}
// DEFINE: %{input} = %S/../Golden/Inputs/tosa-plain.mlir
// DEFINE: %{passes} =
// DEFINE: %{compare} = \
// DEFINE:   %{stock} %{input} --pass-pipeline='builtin.module(%{passes})' -o %t.stock && \
// DEFINE:   crimp-opt %{input} --pass-pipeline='builtin.module(%{passes})' -o %t.ours && \
// DEFINE:   cmp %t.stock %t.ours

// Stock mlir-opt with the plugin prints what crimp-opt prints.

// REDEFINE: %{passes} = crimp-compress-tosa
// RUN: %{compare} && FileCheck %s --check-prefix=COMPRESSED < %t.stock
// COMPRESSED: crimp.decode

// REDEFINE: %{passes} = crimp-compress-tosa{codecs=lut},canonicalize,cse,crimp-dedupe-buffers
// RUN: %{compare}

// REDEFINE: %{passes} = crimp-compress-tosa,func.func(crimp-fix-shapes{batch=2}),crimp-lower-to-arena,crimp-lower-to-llvm
// RUN: %{compare} && FileCheck %s --check-prefix=LOWERED < %t.stock
// LOWERED: llvm.func

// REDEFINE: %{input} = %S/../Golden/Inputs/tosa-compressed.mlirbc
// REDEFINE: %{passes} = crimp-decompress-tosa
// RUN: %{compare} && not grep crimp.decode %t.stock
// RUN: crimp verify %{input} %t.stock

// Its passes are silent unless remarks are asked for.

// REDEFINE: %{input} = %S/../Golden/Inputs/tosa-plain.mlir
// REDEFINE: %{passes} = --pass-pipeline='builtin.module(crimp-compress-tosa)' -o /dev/null
// RUN: %{stock} %{input} %{passes} 2>&1 | not grep .
// RUN: %{stock} %{input} %{passes} --remarks-filter=crimp 2>&1 | grep 'stays inline'

// The plugin uses its host's MLIR and LLVM, and has no copy of either.

// RUN: llvm-readelf --needed-libs %{plugin} | grep libMLIR.so
// RUN: llvm-nm --demangle %{plugin} | FileCheck %s --check-prefix=SHARED
// SHARED-DAG: U mlir::Operation::erase()
// SHARED-DAG: U mlir::detail::FallbackTypeIDResolver::registerImplicitTypeID
// SHARED-DAG: U llvm::raw_ostream::write(char const*

// It agrees with libMLIR.so on the identity of traits: a zero point passes this
// check only if the plugin sees that `arith.constant` is ConstantLike.

// RUN: %{stock} %s --pass-pipeline='builtin.module(crimp-check-compilable)' \
// RUN:   --split-input-file --verify-diagnostics

func.func @constant(%x: tensor<1x2x2xi8>) -> tensor<1x2x2xi32> {
  %zero = arith.constant dense<3> : tensor<1xi8>
  %y = tosa.matmul %x, %x, %zero, %zero : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  return %y : tensor<1x2x2xi32>
}

// -----

func.func @computed(%x: tensor<1x2x2xi8>, %zero: tensor<1xi8>) -> tensor<1x2x2xi32> {
  // expected-error @+1 {{the zero points of 'tosa.matmul' must be constants}}
  %y = tosa.matmul %x, %x, %zero, %zero : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  return %y : tensor<1x2x2xi32>
}
