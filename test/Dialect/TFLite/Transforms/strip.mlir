// RUN: crimp-opt %s --crimp-set-target -o %t.tflm
// RUN: crimp-opt %s --crimp-set-target=name=litert -o %t.litert

// RUN: crimp-opt %t.tflm --tfl-strip=level=none | diff - %t.tflm
// RUN: crimp-opt %t.tflm --tfl-strip | FileCheck %s --check-prefixes=CHECK,SAFE,SAFE-TFLM
// RUN: crimp-opt %s --crimp-set-target=name=tflm-reference --tfl-strip=level=safe | FileCheck %s --check-prefixes=CHECK,SAFE,SAFE-TFLM
// RUN: crimp-opt %t.litert --tfl-strip=level=safe | FileCheck %s --check-prefixes=CHECK,SAFE,SAFE-LITERT
// RUN: crimp-opt %t.tflm --tfl-strip=level=all | FileCheck %s --check-prefixes=CHECK,ALL-TFLM
// RUN: crimp-opt %t.litert --tfl-strip=level=all | FileCheck %s --check-prefixes=CHECK,ALL-LITERT

!x = tensor<1x1x1x2xi8>
!w = tensor<2x1x1x2xi8>
crimp.buffer @w align 16 = dense<1> : !w
crimp.buffer @b align 16 = dense<1> : tensor<2xi32>
crimp.buffer @shape align 16 = dense<2> : tensor<1xi32>
crimp.buffer @m align 16 = dense<0> : tensor<4xi8>

// CHECK-LABEL: func @main
// SAFE-SAME: <index = 0, name = "in", fields = {has_rank = true, shape_signature = array<i32: -1, 1, 1, 2>}>
// SAFE-SAME: tfl.fields = {name = "main"}
// ALL-TFLM-SAME: <index = 0>}) -> tensor<2xi8> {
// ALL-LITERT-SAME: <index = 0, fields = {has_rank = true, shape_signature = array<i32: -1, 1, 1, 2>}>}) -> tensor<2xi8> {
func.func @main(%x: !x {crimp.record = #crimp.record<index = 0, name = "in",
    fields = {has_rank = true, shape_signature = array<i32: -1, 1, 1, 2>}>}) -> tensor<2xi8>
    attributes {tfl.fields = {name = "main"}} {
  // Inner names, min and max always go. Only TFLM repeats a lone zero point.
  // CHECK-NEXT: @w record <index = 1, fields = {quantization = {scale = array<f32: {{[^>]+}}>,
  // SAFE-TFLM-SAME: zero_point = array<i64: 0>}}>
  // ALL-TFLM-SAME: zero_point = array<i64: 0>}}>
  // SAFE-LITERT-SAME: zero_point = array<i64: 0, 0>}}>
  // ALL-LITERT-SAME: zero_point = array<i64: 0, 0>}}>
  %w = crimp.constant @w record <index = 1, name = "w", fields = {quantization = {min = array<f32: 0.0>, max = array<f32: 1.0>,
      scale = array<f32: 1.0, 2.0>, zero_point = array<i64: 0, 0>}}> channels <count = 2> : !w

  // TFLM derives the scales of a convolution's bias.
  // SAFE-NEXT: @b record <index = 2, fields = {quantization
  // ALL-LITERT-NEXT: @b record <index = 2, fields = {quantization
  // ALL-TFLM-NEXT: @b record <index = 2> : tensor<2xi32>
  %b = crimp.constant @b record <index = 2, name = "b", fields = {quantization = {
      scale = array<f32: 1.0, 2.0>, zero_point = array<i64: 0, 0>}}> channels <count = 2> : tensor<2xi32>

  // SAFE-NEXT: @shape record <index = 3> :
  // ALL-LITERT-NEXT: @shape record <index = 3> :
  %shape = crimp.constant @shape record <index = 3, fields = {quantization = {}}> : tensor<1xi32>

  // CHECK-NEXT: tfl.op "CONV_2D"({{.*}}) records [#crimp.record<index = 4>]
  %y = tfl.op "CONV_2D"(%x, %w, %b) records [#crimp.record<index = 4, name = "inner">] : (!x, !w, tensor<2xi32>) -> !x

  // TFLM takes a fixed shape from the output.
  // SAFE-NEXT: "RESHAPE"(%{{.+}}, %{{.+}}) records [#crimp.record<index = 5, name = "out">]
  // ALL-LITERT-NEXT: "RESHAPE"(%{{.+}}, %{{.+}}) records [#crimp.record<index = 5>]
  // ALL-TFLM-NEXT: "RESHAPE"(%{{[0-9]+}}) records [#crimp.record<index = 5>]
  %z = tfl.op "RESHAPE"(%y, %shape) records [#crimp.record<index = 5, name = "out">] : (!x, tensor<1xi32>) -> tensor<2xi8>
  return %z : tensor<2xi8>
}

// CHECK: tfl.model
// SAFE-SAME: {metadata = [{buffer = @m, name = "notes"}, {buffer = @m, name = "OfflineMemoryAllocation"}, {buffer = @m, name = "buffer_location"}],
// SAFE-SAME: operator_codes = [{builtin_code = 3 : i64, version = 3 : i64}], signature_defs = [{signature_key = "run"}], version = 3 : i64} trailer
// ALL-TFLM-SAME: {metadata = [{buffer = @m, name = "OfflineMemoryAllocation"}], operator_codes = [{builtin_code = 3 : i64}], version = 3 : i64}{{$}}
// ALL-LITERT-SAME: {metadata = [{buffer = @m, name = "buffer_location"}], operator_codes = [{builtin_code = 3 : i64, version = 3 : i64}], version = 3 : i64}{{$}}
tfl.model {
  version = 3, description = "a model",
  operator_codes = [{builtin_code = 3, version = 3}],
  signature_defs = [{signature_key = "run"}],
  metadata = [{name = "notes", buffer = @m}, {name = "OfflineMemoryAllocation", buffer = @m},
              {name = "buffer_location", buffer = @m}]
} trailer dense<1> : tensor<4xi8>
