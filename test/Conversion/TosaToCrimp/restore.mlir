// RUN: crimp-opt %s --split-input-file --crimp-decompress-tosa --verify-diagnostics --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --implicit-check-not=crimp.

// The name goes into the location, and other tools' attributes come back.
// CHECK: "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi16>}> {other.note} : () -> tensor<2xi16> loc("w"
// CHECK: dense<[true, false, true, false]>
crimp.buffer @b align 16 = dense<[1, 0, 2, 0]> : tensor<4xi8>
func.func @restored() -> (tensor<2xi16>, tensor<4xi1>) {
  %w = crimp.constant @b record <name = "w", fields = {other.note}> : tensor<2xi16>
  %mask = crimp.constant @b : tensor<4xi1>
  return %w, %mask : tensor<2xi16>, tensor<4xi1>
}

// -----

crimp.buffer @b align 16 external "w" size 2
func.func @external() -> tensor<2xi8> {
  // expected-error @+1 {{cannot put tensor inline: it is external}}
  %w = crimp.constant @b : tensor<2xi8>
  return %w : tensor<2xi8>
}

// -----

crimp.buffer @b align 16 = dense<[1, 2]> : tensor<2xi8>
// expected-error @+1 {{crimp.named_data has no counterpart in TOSA}}
crimp.named_data "w" = @b align 16
