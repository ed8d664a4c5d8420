// RUN: crimp-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{expects parent op 'builtin.module'}}
  tfl.model {version = 3}
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{expected 1 records, one for each result, found 2}}
  %0 = tfl.op "ABS"(%x) records [#crimp.record<>, #crimp.record<>] : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{attribute 'records' failed to satisfy constraint}}
  %0 = tfl.op "ABS"(%x) records ["y"] : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{operand #0 must be variadic of ranked tensor}}
  %0 = tfl.op "ABS"(%x) : (f32) -> tensor<f32>
  return
}
