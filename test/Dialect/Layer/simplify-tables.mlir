// RUN: crimp-opt %s --layer-simplify | FileCheck %s

// Each result of the one function is a case.

#halve = array<i8:
  -64, -64, -63, -63, -62, -62, -61, -61, -60, -60, -59, -59, -58, -58, -57, -57,
  -56, -56, -55, -55, -54, -54, -53, -53, -52, -52, -51, -51, -50, -50, -49, -49,
  -48, -48, -47, -47, -46, -46, -45, -45, -44, -44, -43, -43, -42, -42, -41, -41,
  -40, -40, -39, -39, -38, -38, -37, -37, -36, -36, -35, -35, -34, -34, -33, -33,
  -32, -32, -31, -31, -30, -30, -29, -29, -28, -28, -27, -27, -26, -26, -25, -25,
  -24, -24, -23, -23, -22, -22, -21, -21, -20, -20, -19, -19, -18, -18, -17, -17,
  -16, -16, -15, -15, -14, -14, -13, -13, -12, -12, -11, -11, -10, -10, -9, -9,
  -8, -8, -7, -7, -6, -6, -5, -5, -4, -4, -3, -3, -2, -2, -1, -1,
  0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7,
  8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13, 14, 14, 15, 15,
  16, 16, 17, 17, 18, 18, 19, 19, 20, 20, 21, 21, 22, 22, 23, 23,
  24, 24, 25, 25, 26, 26, 27, 27, 28, 28, 29, 29, 30, 30, 31, 31,
  32, 32, 33, 33, 34, 34, 35, 35, 36, 36, 37, 37, 38, 38, 39, 39,
  40, 40, 41, 41, 42, 42, 43, 43, 44, 44, 45, 45, 46, 46, 47, 47,
  48, 48, 49, 49, 50, 50, 51, 51, 52, 52, 53, 53, 54, 54, 55, 55,
  56, 56, 57, 57, 58, 58, 59, 59, 60, 60, 61, 61, 62, 62, 63, 63>
#relu = array<i8:
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
  16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
  32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,
  48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63,
  64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79,
  80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95,
  96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111,
  112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127>
!row = tensor<4xi8>
!image = tensor<1x2x2x1xi8>

crimp.buffer @fives align 4 = dense<5> : tensor<4xi8>

// CHECK-LABEL: func.func @model
func.func @model(%x: !row, %image: !image) -> (!row, !row, !image, !image, !row, !row) {
  // Two tables become one.
  // CHECK: %[[QUARTER:.*]] = layer.lookup %arg0 {table = array<i8: -32, -32, -32, -32, -31,
  // CHECK-NOT: layer.lookup
  %half = layer.lookup %x {table = #halve} : (!row) -> !row
  %quarter = layer.lookup %half {table = #halve} : (!row) -> !row

  // A clamp becomes the range of the layer before it, even through a reshape.
  // CHECK: %[[POOL:.*]] = layer.pool %arg1 y <> x <> range <min = 0, max = 90>
  // CHECK-NEXT: %[[CLAMPED:.*]] = layer.reshape %[[POOL]]
  %pool = layer.pool %image y <> x <> range <max = 90> : (!image) -> !image
  %flat = layer.reshape %pool : (!image) -> !row
  %clamped = layer.lookup %flat {table = #relu} : (!row) -> !row

  // Not if that layer has another reader.
  // CHECK-NEXT: %[[SHARED:.*]] = layer.pool average %arg1 y <> x <> range <>
  // CHECK-NEXT: %[[APART:.*]] = layer.lookup %[[SHARED]]
  %shared = layer.pool average %image y <> x <> range <> : (!image) -> !image
  %apart = layer.lookup %shared {table = #relu} : (!image) -> !image

  // A function of a tensor and a uniform constant is a table.
  // CHECK-NEXT: %[[LOW:.*]] = layer.lookup %arg0 {table = array<i8: -128, -127, {{.*}}, 3, 4, 5, 5, 5,
  %fives = crimp.constant @fives : !row
  %low = layer.binary minimum %x, %fives range <>
           {multipliers = array<i32: 0, 0, 0>, shifts = array<i32: 0, 0, 0>} : (!row, !row) -> !row

  // So is one of a tensor and its own table.
  // CHECK-NEXT: %[[LEAKY:.*]] = layer.lookup %arg0 {table = array<i8: -64, -64, -63, {{.*}}, 126, 127>}
  %slope = layer.lookup %x {table = #halve} : (!row) -> !row
  %leaky = layer.binary maximum %x, %slope range <>
             {multipliers = array<i32: 0, 0, 0>, shifts = array<i32: 0, 0, 0>} : (!row, !row) -> !row

  // CHECK-NEXT: return %[[QUARTER]], %[[CLAMPED]], %[[SHARED]], %[[APART]], %[[LOW]], %[[LEAKY]]
  return %quarter, %clamped, %shared, %apart, %low, %leaky : !row, !row, !image, !image, !row, !row
}
