// RUN: crimp-opt %s --split-input-file --verify-diagnostics

func.func @main(%w: tensor<1xf32>) {
  // expected-error @below {{expected 1 slots, one for each operand, found 2}}
  et.instruction "KernelCall" {} reads [0, 1](%w : tensor<1xf32>)
  return
}

// -----

// expected-error @below {{expected either bytes, or an external key and a size}}
crimp.buffer @neither align 16

// -----

crimp.buffer @outside align 16 external "key" size 4
// expected-error @below {{@outside is not a crimp.buffer with bytes}}
crimp.named_data "key" = @outside align 1

// -----

// expected-error @below {{'crimp.segment_alignment' must be a positive integer}}
module attributes {crimp.segment_alignment = 0} {}
