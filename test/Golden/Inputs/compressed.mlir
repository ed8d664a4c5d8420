module attributes {crimp.target = #crimp.target<name = "tflm", codecs = ["lut", "huffman", "prune"], element_types = [i1, i8, i16, i32, i64, f32], alignment = 16, costs = <buffer_bytes = 12, tensor_bytes = 32, decode_bytes = 24, pair_bytes = 12, setup_bytes = 56, lut_ps = 2500, huffman_ps = 11000, prune_ps = 2500>>} {
  crimp.buffer @slice1 align 16 = dense_resource<slice1> : tensor<12xi8>
  crimp.buffer @slice3 align 16 = dense_resource<slice3> : tensor<12xi8>
  crimp.buffer @slice5 align 16 = dense_resource<slice5> : tensor<8xi8>
  crimp.buffer @stream0 align 16 = dense_resource<stream0> : tensor<32xi8>
  crimp.buffer @ancillary1 align 16 = dense_resource<ancillary1> : tensor<48xi8>
  crimp.buffer @stream2 align 16 = dense_resource<stream2> : tensor<52xi8>
  crimp.buffer @ancillary3 align 16 = dense_resource<ancillary3> : tensor<44xi8>
  crimp.buffer @stream4 align 16 = dense_resource<stream4> : tensor<100xi8>
  crimp.buffer @stream5 align 16 = dense_resource<stream5> : tensor<32xi8>
  crimp.buffer @ancillary6 align 16 = dense_resource<ancillary6> : tensor<71xi8>
  crimp.buffer @stream7 align 16 = dense_resource<stream7> : tensor<20xi8>
  crimp.buffer @ancillary8 align 16 = dense_resource<ancillary8> : tensor<44xi8>
  crimp.buffer @stream9 align 16 = dense_resource<stream9> : tensor<20xi8>
  crimp.buffer @stream10 align 16 = dense_resource<stream10> : tensor<16xi8>
  func.func @main(%arg0: tensor<1x16xi8> {crimp.record = #crimp.record<index = 0, name = "input", fields = {quantization = {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}}>}) -> tensor<1x8xi8> {
    %0 = tfl.absent
    %1 = crimp.constant @stream0 record <> : tensor<32xui8>
    %2 = crimp.constant @ancillary1 record <> : tensor<48xui8>
    %3 = crimp.decode(%1, %2) channels [#crimp.channels<count = 8>] records [#crimp.record<index = 1, fields = {quantization = {scale = array<f32: 3.125000e-02, 6.250000e-02, 3.125000e-02, 6.250000e-02, 3.125000e-02, 6.250000e-02, 3.125000e-02, 6.250000e-02>, zero_point = array<i64: 0>}}>] : (tensor<32xui8>, tensor<48xui8>) -> tensor<8x16xi8>
    %4 = tfl.op "FULLY_CONNECTED"(%arg0, %3, %0) records [#crimp.record<index = 2, fields = {quantization = {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}}>] fields {builtin_options = {}, builtin_options_type = "FullyConnectedOptions"} : (tensor<1x16xi8>, tensor<8x16xi8>, none) -> tensor<1x8xi8>
    %5 = crimp.constant @stream2 record <> : tensor<52xui8>
    %6 = crimp.constant @ancillary3 record <> : tensor<44xui8>
    %7 = crimp.decode(%5, %6) records [#crimp.record<index = 3, fields = {quantization = {scale = array<f32: 1.250000e-01>, zero_point = array<i64: 0>}}>] : (tensor<52xui8>, tensor<44xui8>) -> tensor<16x8xi8>
    %8 = tfl.op "FULLY_CONNECTED"(%4, %7, %0) records [#crimp.record<index = 4, fields = {quantization = {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}}>] fields {builtin_options = {}, builtin_options_type = "FullyConnectedOptions"} : (tensor<1x8xi8>, tensor<16x8xi8>, none) -> tensor<1x16xi8>
    %9 = crimp.constant @stream4 record <> : tensor<100xui8>
    %10 = crimp.decode(%9, %6) records [#crimp.record<index = 5, fields = {quantization = {scale = array<f32: 1.250000e-01>, zero_point = array<i64: 0>}}>] : (tensor<100xui8>, tensor<44xui8>) -> tensor<16x16xi8>
    %11 = tfl.op "FULLY_CONNECTED"(%8, %10, %0) records [#crimp.record<index = 6, fields = {quantization = {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}}>] fields {builtin_options = {}, builtin_options_type = "FullyConnectedOptions"} : (tensor<1x16xi8>, tensor<16x16xi8>, none) -> tensor<1x16xi8>
    %12 = crimp.constant @stream5 record <> : tensor<32xui8>
    %13 = crimp.constant @ancillary6 record <> : tensor<71xui8>
    %14 = crimp.decode(%12, %13) records [#crimp.record<index = 7, fields = {quantization = {scale = array<f32: 1.250000e-01>, zero_point = array<i64: 0>}}>] : (tensor<32xui8>, tensor<71xui8>) -> tensor<16x16xi8>
    %15 = tfl.op "FULLY_CONNECTED"(%11, %14, %0) records [#crimp.record<index = 8, fields = {quantization = {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}}>] fields {builtin_options = {}, builtin_options_type = "FullyConnectedOptions"} : (tensor<1x16xi8>, tensor<16x16xi8>, none) -> tensor<1x16xi8>
    %16 = crimp.constant @stream7 record <> : tensor<20xui8>
    %17 = crimp.constant @ancillary8 record <> : tensor<44xui8>
    %18 = crimp.constant @slice1 record <index = 11, fields = {quantization = {scale = array<f32: 1.562500e-02, 3.125000e-02, 1.562500e-02>, zero_point = array<i64: 0>}}> channels <count = 3> : tensor<3xi32>
    %19 = crimp.decode(%16, %17) channels [#crimp.channels<count = 3>] records [#crimp.record<index = 9, fields = {quantization = {scale = array<f32: 3.125000e-02, 6.250000e-02, 3.125000e-02>, zero_point = array<i64: 0>}}>] : (tensor<20xui8>, tensor<44xui8>) -> tensor<3x16xi8>
    %20 = tfl.op "FULLY_CONNECTED"(%15, %19, %18) records [#crimp.record<fields = {quantization = {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}}>] fields {builtin_options = {}, builtin_options_type = "FullyConnectedOptions"} : (tensor<1x16xi8>, tensor<3x16xi8>, tensor<3xi32>) -> tensor<1x3xi8>
    %21 = crimp.constant @stream9 record <> : tensor<20xui8>
    %22 = crimp.constant @slice3 record <fields = {quantization = {scale = array<f32: 3.125000e-02, 1.562500e-02, 3.125000e-02>, zero_point = array<i64: 0>}}> channels <count = 3> : tensor<3xi32>
    %23 = crimp.decode(%21, %17) channels [#crimp.channels<count = 3>] records [#crimp.record<fields = {quantization = {scale = array<f32: 6.250000e-02, 3.125000e-02, 6.250000e-02>, zero_point = array<i64: 0>}}>] : (tensor<20xui8>, tensor<44xui8>) -> tensor<3x16xi8>
    %24 = tfl.op "FULLY_CONNECTED"(%15, %23, %22) records [#crimp.record<fields = {quantization = {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}}>] fields {builtin_options = {}, builtin_options_type = "FullyConnectedOptions"} : (tensor<1x16xi8>, tensor<3x16xi8>, tensor<3xi32>) -> tensor<1x3xi8>
    %25 = crimp.constant @stream10 record <> : tensor<16xui8>
    %26 = crimp.constant @slice5 record <fields = {quantization = {scale = array<f32: 1.562500e-02, 3.125000e-02>, zero_point = array<i64: 0>}}> channels <count = 2> : tensor<2xi32>
    %27 = crimp.decode(%25, %17) channels [#crimp.channels<count = 2>] records [#crimp.record<fields = {quantization = {scale = array<f32: 3.125000e-02, 6.250000e-02>, zero_point = array<i64: 0>}}>] : (tensor<16xui8>, tensor<44xui8>) -> tensor<2x16xi8>
    %28 = tfl.op "FULLY_CONNECTED"(%15, %27, %26) records [#crimp.record<fields = {quantization = {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}}>] fields {builtin_options = {}, builtin_options_type = "FullyConnectedOptions"} : (tensor<1x16xi8>, tensor<2x16xi8>, tensor<2xi32>) -> tensor<1x2xi8>
    %29 = tfl.op "CONCATENATION"(%20, %24, %28) records [#crimp.record<index = 10, name = "output", fields = {quantization = {scale = array<f32: 5.000000e-01>, zero_point = array<i64: 0>}}>] fields {builtin_options = {axis = 1 : i64}, builtin_options_type = "ConcatenationOptions"} : (tensor<1x3xi8>, tensor<1x3xi8>, tensor<1x2xi8>) -> tensor<1x8xi8>
    return %29 : tensor<1x8xi8>
  }
  tfl.model {version = 3 : i64}
}

{-#
  dialect_resources: {
    builtin: {
      slice1: "0x0100000028000000E2FFFFFF14000000",
      slice3: "0x01000000F6FFFFFF000000000F000000",
      slice5: "0x01000000E7FFFFFF23000000",
      stream0: "0x01000000E238BADA1367AD832A3CF48136DB847035C817CBA9ADB15FD6AB3BC40255F8AA",
      ancillary1: "0x0100000000010000010204000000000000000000030CF7FE040CF6FE050CF5FE060CF4FE070CF3FE080CF2FE090CF1FE0A0CF0FE",
      stream2: "0x01000000121AEA907177D4444A7D403D1D1BCD913F3D5A30618E7EB8216EAB771652BCB8CE6112CAF308C327A71A83307991F2F1D0200000",
      ancillary3: "0x01000000010100000120000000000000000000000090009001980298FF98FE98020003080388FD88FC900490FB900590",
      stream4: "0x01000000E899B1EC6C65D8E5BA55E538A72A8D258971E49DE2FD5D13A261632DFB5E4B10B8D4CEEC44BD7771F5D5C8282488CB00035342BC2ABEB936A4621637451A67D87E3651363402B0D9C8906F53A71BE0B9CB3412C7B2D05B4215221EA686C8914129B25000",
      stream5: "0x010000006C041103400D042180302C400204202042208092220013A81444340100230202",
      ancillary6: "0x01000000020100000100000000000000000000000FF1090C0D03EC0101F8F2FEFD14060F0AF60CF80FFB06FB0705F2F4FCFFFF060BFA01FEFA1205EDEF080D04F1F90A0E03F812FA09FFF8",
      stream7: "0x0100000051D633129E05C445A5211844D2236CE84DC00000",
      ancillary8: "0x0100000001010000012000000000000000000000009000900198FF980298FE98020003080388FD88FC90049005900690",
      stream9: "0x0100000016D133685A0241C5B5370A2D51D7F77147800000",
      stream10: "0x010000005B5469457026598D44A238A8C0000000"
    }
  }
#-}

