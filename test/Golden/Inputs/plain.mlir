// The source of plain.tflite: five int8 layers, one for each way to store weights.

crimp.buffer @lut align 16 = dense<"0xFEF703F703FEF703F7FEF7F7FE0CF7F7040C04FE0CF60CFEF6F6FE0CF60404FE05F5F5F505FEFE05FEFE0C05F505050C06FE0CF4FE0CF4FEF4060C060CFE060607FE0C0CFE07F307070C0CFEFE07F3FEF2F2F20CF2F2FE0CF2FE080C0C0CFEFEFE0C0CF1F1F1F1FE09FEF1FEFE090C090A0A0AF00C0C0C0CFEFEF00AF0F0F0F0"> : tensor<8x16xi8>
crimp.buffer @huffman_a align 16 = dense<"0x0001010002010401FFFF0002FF0104FBFE000100FF0101FF0501FF000000FBFF02FE00020203FDFFFF0102FB02FD01FD000200000200000302FF05FE02FF00010001FDFD01FEFEFD030103FE00FE0203FE030200FC0300FF010103FE02030300FF02000003FFFBFFFC0201FF0002000300020303FF02FCFEFC02FE000000FF00"> : tensor<16x8xi8>
crimp.buffer @huffman_b align 16 = dense<"0x0400010200FDFF02FDFF0202000200FEFDFF02FFFEFEFD00FE01FB01FFFC01FFFCFE01FF02010101030101FC0203FFFF04FC0105FE0104000102FE0001020000FEFF0200FEFE050201FB010103010001FC0201FF0304FDFF0100FFFE0402FEFD03020402FE01FCFF0001FF0001010100FF0200FEFF000000000000FD0102010001FEFC00FE01FEFBFE03FFFDFE01010003010001030202FE0001FF020102000502000005FF020200FE0001020200020100000001FEFF00FDFFFCFF01010000FD040102FE00FC0202FC0001FCFCFEFFFD000001010302FDFFFEFE000001FDFE0000FF00FE010100FF00FBFE00FD0000FDFFFF010100FE00000101FFFDFFFFFE00"> : tensor<16x16xi8>
crimp.buffer @pruned align 16 = dense<"0x000FF100090C000000000000000D000000000003000000EC000000000000010100F800000000000000000000F2FE00FD0000000000140000000006000000000F0A000000000000000000F60C000000000000F8000FFB00000006000000000000000000000000FB00000000000007000000000500000000000000F2000000000000F400000000FC000000FF0000000000FF000000000000000600000B0000FA00000001000000FE000000000000000000000000FA00001205ED00EF00080000000000000D0004000000F1000000F9000000000A0E0003000000000000000000F80000000000000000000012000000FA09000000000000FF00000000000000F800"> : tensor<16x16xi8>
crimp.buffer @sliced align 16 = dense<"0x0102FFFEFF00FF000301010205000001FC01000201FD00FE00020002FF00000201FF01010002FFFFFF0004000002FD030001FDFE0001FF00FDFE0000FEFE00000001010000FC01FDFE01FFFF0200FE0001FD0102FFFEFF06FFFE030102FF030001FDFE0102FF01010201FE0300000203FE0203FF01020101020100FC01FE00FF"> : tensor<8x16xi8>
crimp.buffer @bias align 16 = dense<[40, -30, 20, -10, 0, 15, -25, 35]> : tensor<8xi32>

func.func @main(%x: tensor<1x16xi8> {crimp.record = #crimp.record<index = 0, name = "input",
    fields = {quantization = {scale = array<f32: 0.5>, zero_point = array<i64: 0>}}>}) -> tensor<1x8xi8> {
  %none = tfl.absent

  %lut = crimp.constant @lut record <index = 1, name = "lut",
      fields = {quantization = {scale = array<f32: 0.03125, 0.0625, 0.03125, 0.0625, 0.03125, 0.0625, 0.03125, 0.0625>, zero_point = array<i64: 0, 0, 0, 0, 0, 0, 0, 0>}}> channels <count = 8> : tensor<8x16xi8>
  %0 = tfl.op "FULLY_CONNECTED"(%x, %lut, %none)
      records [#crimp.record<index = 2, name = "lut_out", fields = {quantization = {scale = array<f32: 0.5>, zero_point = array<i64: 0>}}>]
      fields {builtin_options_type = "FullyConnectedOptions", builtin_options = {}}
      : (tensor<1x16xi8>, tensor<8x16xi8>, none) -> tensor<1x8xi8>

  %huffman_a = crimp.constant @huffman_a record <index = 3, name = "huffman_a",
      fields = {quantization = {scale = array<f32: 0.125>, zero_point = array<i64: 0>}}> : tensor<16x8xi8>
  %1 = tfl.op "FULLY_CONNECTED"(%0, %huffman_a, %none)
      records [#crimp.record<index = 4, name = "huffman_a_out", fields = {quantization = {scale = array<f32: 0.5>, zero_point = array<i64: 0>}}>]
      fields {builtin_options_type = "FullyConnectedOptions", builtin_options = {}}
      : (tensor<1x8xi8>, tensor<16x8xi8>, none) -> tensor<1x16xi8>

  %huffman_b = crimp.constant @huffman_b record <index = 5, name = "huffman_b",
      fields = {quantization = {scale = array<f32: 0.125>, zero_point = array<i64: 0>}}> : tensor<16x16xi8>
  %2 = tfl.op "FULLY_CONNECTED"(%1, %huffman_b, %none)
      records [#crimp.record<index = 6, name = "huffman_b_out", fields = {quantization = {scale = array<f32: 0.5>, zero_point = array<i64: 0>}}>]
      fields {builtin_options_type = "FullyConnectedOptions", builtin_options = {}}
      : (tensor<1x16xi8>, tensor<16x16xi8>, none) -> tensor<1x16xi8>

  %pruned = crimp.constant @pruned record <index = 7, name = "pruned",
      fields = {quantization = {scale = array<f32: 0.125>, zero_point = array<i64: 0>}}> : tensor<16x16xi8>
  %3 = tfl.op "FULLY_CONNECTED"(%2, %pruned, %none)
      records [#crimp.record<index = 8, name = "pruned_out", fields = {quantization = {scale = array<f32: 0.5>, zero_point = array<i64: 0>}}>]
      fields {builtin_options_type = "FullyConnectedOptions", builtin_options = {}}
      : (tensor<1x16xi8>, tensor<16x16xi8>, none) -> tensor<1x16xi8>

  %sliced = crimp.constant @sliced record <index = 9, name = "sliced",
      fields = {quantization = {scale = array<f32: 0.03125, 0.0625, 0.03125, 0.0625, 0.03125, 0.0625, 0.03125, 0.0625>, zero_point = array<i64: 0, 0, 0, 0, 0, 0, 0, 0>}}> channels <count = 8> : tensor<8x16xi8>
  %bias = crimp.constant @bias record <index = 11, name = "bias",
      fields = {quantization = {scale = array<f32: 0.015625, 0.03125, 0.015625, 0.03125, 0.015625, 0.03125, 0.015625, 0.03125>, zero_point = array<i64: 0, 0, 0, 0, 0, 0, 0, 0>}}> channels <count = 8> : tensor<8xi32>
  %4 = tfl.op "FULLY_CONNECTED"(%3, %sliced, %bias)
      records [#crimp.record<index = 10, name = "output", fields = {quantization = {scale = array<f32: 0.5>, zero_point = array<i64: 0>}}>]
      fields {builtin_options_type = "FullyConnectedOptions", builtin_options = {}}
      : (tensor<1x16xi8>, tensor<8x16xi8>, tensor<8xi32>) -> tensor<1x8xi8>
  return %4 : tensor<1x8xi8>
}

tfl.model {version = 3}
