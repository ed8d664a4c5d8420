// RUN: crimp-opt %s --crimp-compress-tflite | FileCheck %s --check-prefix=DEFAULT --implicit-check-not=_encoded --implicit-check-not=@weights
// DEFAULT: #crimp.target<name = "tflm",
// DEFAULT: %[[W:.+]] = crimp.decode({{.*}}) records [#crimp.record<index = 1>]
// DEFAULT-NEXT: tfl.op "FULLY_CONNECTED"(%arg0, %[[W]]) records [#crimp.record<index = 2, name = "y">]

// RUN: crimp-opt %s --crimp-compress-tflite=strip=none | FileCheck %s --check-prefix=NAMED
// NAMED: name = "w_encoded"
// NAMED: name = "w_ancillary"
// NAMED: crimp.decode({{.*}}) records [#crimp.record<index = 1, name = "w">]

// RUN: crimp-opt %s --crimp-compress-tflite=target=litert | FileCheck %s --check-prefix=PLAIN --implicit-check-not=crimp.decode
// RUN: crimp-opt %s --crimp-compress-tflite=codecs=none | FileCheck %s --check-prefix=PLAIN --implicit-check-not=crimp.decode
// RUN: crimp-opt %s --crimp-compress-tflite=max-slowdown=1.01 | FileCheck %s --check-prefix=PLAIN --implicit-check-not=crimp.decode
// PLAIN: crimp.constant @weights record <index = 1> skipped

// Under a budget, each slice is decoded just before its own operator, from one
// table.
// RUN: crimp-opt %s --crimp-compress-tflite=max-arena=12000 -o %t.sliced
// RUN: FileCheck %s --check-prefix=SLICED < %t.sliced
// SLICED: %[[A:.+]] = crimp.decode(%{{.+}}, %[[TABLE:[0-9]+]]) {{.*}} -> tensor<32x256xi8>
// SLICED-NEXT: tfl.op "FULLY_CONNECTED"(%arg0, %[[A]])
// SLICED: %[[B:.+]] = crimp.decode(%{{.+}}, %[[TABLE]]) {{.*}} -> tensor<32x256xi8>
// SLICED-NEXT: tfl.op "FULLY_CONNECTED"(%arg0, %[[B]])
// SLICED-NEXT: tfl.op "CONCATENATION"

// RUN: crimp-opt %t.sliced --crimp-decompress-tflite | FileCheck %s --check-prefix=RESTORED
// RESTORED: crimp.buffer @[[BUFFER:.+]] align 16 = {{.*}} : tensor<16384xi8>
// RESTORED-NEXT: func @main
// RESTORED-NEXT: %[[W:.+]] = crimp.constant @[[BUFFER]] record <index = 1> : tensor<64x256xi8>
// RESTORED-NEXT: %[[Y:.+]] = tfl.op "FULLY_CONNECTED"(%arg0, %[[W]])
// RESTORED-NEXT: return %[[Y]]
// RESTORED: [[BUFFER]]: "0x01000000{{(0302010101010101)+}}"

// Compressing again starts from the whole layer, not from the old slices.
// RUN: crimp-opt %t.sliced --crimp-compress-tflite | FileCheck %s --check-prefix=DEFAULT

// A spec is applied before the name that it uses is stripped.
// RUN: echo 'tensors: [{name: w, compression: [lut: {index_bitwidth: 2}]}]' > %t.yaml
// RUN: crimp-opt %s --crimp-compress-tflite="spec=%t.yaml strip=all" | FileCheck %s --check-prefix=SPEC
// SPEC: crimp.decode({{.*}}) records [#crimp.record<index = 1>] : (tensor<4096xui8>,

crimp.buffer @weights align 16 = dense<0x0101010101010203> : tensor<2048xi64>
func.func @main(%x: tensor<1x256xi8> {crimp.record = #crimp.record<index = 0, name = "x">}) -> tensor<1x64xi8> {
  %w = crimp.constant @weights record <index = 1, name = "w"> : tensor<64x256xi8>
  %y = tfl.op "FULLY_CONNECTED"(%x, %w) records [#crimp.record<index = 2, name = "y">]
      : (tensor<1x256xi8>, tensor<64x256xi8>) -> tensor<1x64xi8>
  return %y : tensor<1x64xi8>
}
