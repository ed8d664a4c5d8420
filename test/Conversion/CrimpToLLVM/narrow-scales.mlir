// RUN: crimp-opt %s --crimp-narrow-scales --canonicalize | FileCheck %s

// CHECK-LABEL: func @high_word
// CHECK: %[[REST:.*]] = arith.constant 8 : i32
// CHECK: %[[HIGH:.*]] = arith.trunci {{.*}} : i64 to i32
// CHECK: arith.shrsi %[[HIGH]], %[[REST]] : i32
func.func @high_word(%sum: i32, %multiplier: i32) -> i32 {
  %shift = arith.constant 40 : i8
  %y = tosa.apply_scale %sum, %multiplier, %shift {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
  return %y : i32
}

// CHECK-LABEL: func @both_words
// CHECK: tosa.apply_scale
func.func @both_words(%sum: i32, %multiplier: i32) -> i32 {
  %shift = arith.constant 31 : i8
  %y = tosa.apply_scale %sum, %multiplier, %shift {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
  return %y : i32
}
