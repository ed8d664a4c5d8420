// RUN: sed 's/WINDOW//; s/EXTRA/x/' %s | crimp-opt --layer-prune-channels | FileCheck %s --check-prefix=PRUNED
// RUN: sed 's/WINDOW/padding = 1/; s/EXTRA/x/' %s | crimp-opt --layer-prune-channels | FileCheck %s --check-prefix=KEPT
// RUN: sed 's/WINDOW//; s/EXTRA/a/' %s | crimp-opt --layer-prune-channels | FileCheck %s --check-prefix=SEEN

// Of eight channels, the last four are of no use. Two have no weights, and give
// 10 and 20. One is clamped to 127 for every input, and one is never read.

// The three constants go into the reader's bias.
// PRUNED: layer.conv {{.*}} -> tensor<1x2x2x4xi8>
// PRUNED: layer.pool {{.*}} -> tensor<1x2x2x4xi8>
// PRUNED: layer.conv {{.*}} {bias = array<i32: 1157>, {{.*}} : (tensor<1x2x2x4xi8>, tensor<1x1x1x4xi8>)

// Beside padding, a constant is not the same at every place.
// KEPT: layer.pool {{.*}} -> tensor<1x2x2x8xi8>
// KEPT: layer.conv {{.*}} {bias = array<i32: 1000>, {{.*}} : (tensor<1x2x2x8xi8>, tensor<1x1x1x8xi8>)

// An output of the model keeps all its channels.
// SEEN: layer.conv {{.*}} -> tensor<1x2x2x8xi8>
// SEEN: layer.conv {{.*}} {bias = array<i32: 1157>,

!wide = tensor<1x2x2x8xi8>

module attributes {crimp.device = "cortex-m4"} {
  crimp.buffer @first align 4 = dense<[
    1, 0, 0, 0, 0, 0, 0, 0,  0, 1, 0, 0, 0, 0, 0, 0,  0, 0, 1, 0, 0, 0, 0, 0,  0, 0, 0, 1, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0,  0, 0, 0, 0, 1, 0, 0, 0,  0, 0, 0, 0, 0, 1, 0, 0]> : tensor<64xi8>
  crimp.buffer @second align 4 = dense<[1, 1, 1, 1, 1, 1, 1, 0]> : tensor<8xi8>

  func.func @model(%x: !wide) -> (tensor<1x2x2x1xi8>, !wide) {
    %first = crimp.constant @first : tensor<8x1x1x8xi8>
    %a = layer.conv %x, %first y <> x <> range <>
           {bias = array<i32: 0, 0, 0, 0, 40, 80, 9000, 0>,
            multipliers = array<i32: 1073741824, 1073741824, 1073741824, 1073741824,
                                     1073741824, 1073741824, 1073741824, 1073741824>,
            shifts = array<i32: -1, -1, -1, -1, -1, -1, -1, -1>}
           : (!wide, tensor<8x1x1x8xi8>) -> !wide
    %b = layer.pool %a y <> x <> range <> : (!wide) -> !wide
    %second = crimp.constant @second : tensor<1x1x1x8xi8>
    %c = layer.conv %b, %second y <WINDOW> x <> range <>
           {bias = array<i32: 1000>, multipliers = array<i32: 1073741824>, shifts = array<i32: -3>}
           : (!wide, tensor<1x1x1x8xi8>) -> tensor<1x2x2x1xi8>
    return %c, %EXTRA : tensor<1x2x2x1xi8>, !wide
  }
}
