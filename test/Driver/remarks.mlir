// Passes are silent unless remarks are asked for.
// RUN: crimp-opt %s --crimp-compress-tosa -o /dev/null 2>&1 | not grep .
// RUN: crimp-opt %s --crimp-compress-tosa -o /dev/null --remarks-filter=crimp 2>&1 | FileCheck %s
// CHECK: remark: [Missed] StaysInline {{.*}}constant stays inline: tosa.mul needs
// CHECK: remark: [Missed] NotCompressed {{.*}}is not compressed: no codec makes it smaller

// The commands print only the text, and only with --verbose.
// RUN: crimp compress %s -o %t.mlir 2>&1 | not grep remark:
// RUN: crimp compress %s -o %t.mlir --verbose 2>&1 | FileCheck %s --check-prefix=VERBOSE
// RUN: crimp-compile %s -o %t.o 2>&1 | not grep remark:
// RUN: crimp-compile %s -o %t.o --verbose 2>&1 | FileCheck %s --check-prefix=VERBOSE
// VERBOSE-DAG: remark: {{.*}}.mlir:{{[0-9:]+}} constant stays inline: tosa.mul needs it at compile time{{$}}
// VERBOSE-DAG: remark: {{.*}} is not compressed: no codec makes it smaller{{$}}

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %w = "tosa.const"() <{values = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %y = tosa.mul %x, %w, %shift : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
