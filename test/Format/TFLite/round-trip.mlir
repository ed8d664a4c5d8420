// RUN: crimp-translate --export-tflite %s -o %t.tflite
// RUN: crimp-translate --import-tflite %t.tflite | FileCheck %s

// Importing and exporting again gives the same file, through text and bytecode.
// RUN: crimp-translate --import-tflite %t.tflite | crimp-opt | crimp-translate --export-tflite -o %t.text.tflite
// RUN: cmp %t.tflite %t.text.tflite
// RUN: crimp-translate --import-tflite --emit-bytecode %t.tflite | crimp-opt --emit-bytecode \
// RUN:   | crimp-translate --export-tflite -o %t.bytecode.tflite
// RUN: cmp %t.tflite %t.bytecode.tflite

// The exporter adds the empty buffer 0 that TFLite requires.
// CHECK: crimp.buffer @b0 align 16 = dense<> : tensor<0xi8>
// CHECK-NEXT: crimp.buffer @b1 align 16 = dense_resource<[[W:.+]]> : tensor<4xi8>{{$}}
// CHECK-NEXT: crimp.buffer @b2 mutable
// CHECK-NEXT: crimp.buffer @b3 align 16 = dense_resource<[[FAR:.+]]> : tensor<2xi8> {tfl.outside}
// CHECK-NEXT: crimp.buffer @b4 align 16 = dense_resource<[[NOTE:.+]]> :
crimp.buffer @w align 16 = dense<[1, 2, 3, 4]> : tensor<4xi8>
crimp.buffer @state mutable align 16 = dense<0> : tensor<2xi16>
crimp.buffer @far align 16 = dense<[9, 8]> : tensor<2xi8> {tfl.outside}
crimp.buffer @note align 16 = dense<[104, 105]> : tensor<2xi8>

// CHECK-LABEL: func @subgraph0
// CHECK-SAME: #crimp.record<index = 0, name = "x">
// CHECK-SAME: tfl.fields = {name = "main"}
// CHECK-NEXT: %[[WEIGHTS:.+]] = crimp.constant @b1 record <index = 1, name = "w", {{.*}}> channels <count = 2, zero_points = [0, 3]> : tensor<2x2xi8>
// CHECK-NEXT: %[[STATE:.+]] = crimp.constant @b2 record <index = 3, fields = {is_variable = true}> : tensor<2xi16>
// CHECK-NEXT: %[[UNREAD:.+]] = crimp.constant @b3 record <index = 4> : tensor<2xi8>
// CHECK-NEXT: %[[NONE:.+]] = tfl.absent
// CHECK-NEXT: %[[Y:.+]] = tfl.op "FULLY_CONNECTED"(%arg0, %[[WEIGHTS]], %[[NONE]]) records [#crimp.record<index = 2, name = "y">]
// CHECK-SAME: builtin_options = {fused_activation_function = 1 : i64}, builtin_options_type = "FullyConnectedOptions"
// CHECK-NEXT: tfl.op custom "Mine"(%[[STATE]]) fields {custom_options =
// CHECK-NEXT: crimp.keep %[[UNREAD]]
// CHECK-NEXT: return %[[Y]]
!t = tensor<1x2xi8>
func.func @main(%x: !t {crimp.record = #crimp.record<index = 0, name = "x">}) -> !t attributes {tfl.fields = {name = "main"}} {
  %w = crimp.constant @w record <index = 1, name = "w", fields = {quantization = {
      scale = array<f32: 1.0, 2.0>, zero_point = array<i64: 0, 3>}}> : tensor<2x2xi8>
  %state = crimp.constant @state record <index = 3, fields = {is_variable = true}> : tensor<2xi16>
  %unread = crimp.constant @far record <index = 4> : tensor<2xi8>
  %none = tfl.absent
  %y = tfl.op "FULLY_CONNECTED"(%x, %w, %none) records [#crimp.record<index = 2, name = "y">]
      fields {builtin_options_type = "FullyConnectedOptions", builtin_options = {fused_activation_function = 1}}
      : (!t, tensor<2x2xi8>, none) -> !t
  tfl.op custom "Mine"(%state) fields {custom_options = array<i8: 1, 2>} : (tensor<2xi16>) -> ()
  crimp.keep %unread : tensor<2xi8>
  return %y : !t
}

// Old tensors keep their places. A new constant fills a gap, and other new
// tensors come last.
// CHECK-LABEL: func @subgraph1
// CHECK-SAME: tensor<?x!tfl.element<5>> {crimp.record = #crimp.record<index = 1,
// CHECK-NEXT: crimp.constant @b1 record <index = 0> : tensor<i32>
// CHECK-NEXT: tfl.op "GATHER"{{.*}} records [#crimp.record<index = 2>]
!strings = tensor<?x!tfl.element<5>>
func.func @second(%x: !strings {crimp.record = #crimp.record<index = 1>}) {
  %at = crimp.constant @w : tensor<i32>
  %y = tfl.op "GATHER"(%x, %at) : (!strings, tensor<i32>) -> tensor<!tfl.element<5>>
  return
}

// The schema version is carried as it is, and no metadata is added.
// CHECK: tfl.model {description = "d", metadata = [{buffer = @b4, name = "note"}], operator_codes =
// CHECK-SAME: signature_defs = [{outputs = [{name = "y", tensor_index = 2 : i64}], signature_key = "run"}], version = 7 : i64}
tfl.model {version = 7, description = "d", metadata = [{name = "note", buffer = @note}],
           signature_defs = [{signature_key = "run", outputs = [{name = "y", tensor_index = 2}]}]}

// CHECK-DAG: [[W]]: "0x0100000001020304"
// CHECK-DAG: [[FAR]]: "0x010000000908"
// CHECK-DAG: [[NOTE]]: "0x010000006869"
