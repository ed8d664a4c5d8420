// RUN: crimp-opt %s --crimp-tosa-saturate-quantize -o %t && FileCheck %s < %t
// RUN: crimp-opt %s --crimp-tosa-saturate-quantize=warn-only --verify-diagnostics | not grep clamp
// What has been clamped gets no warning.
// RUN: crimp-opt %t --crimp-tosa-saturate-quantize=warn-only -o /dev/null 2>&1 | not grep .

// Another reader of the sum keeps its value.
// CHECK-LABEL: @shared
// CHECK: %[[SUM:.*]] = tosa.add
// CHECK: %[[CLAMPED:.*]] = tosa.clamp %arg0 {max_val = 1.240000e+02 : f32, min_val = -1.310000e+02 : f32, nan_mode = IGNORE}
// CHECK-NEXT: %[[WIDE:.*]] = tosa.cast %[[CLAMPED]]
// CHECK-NEXT: %[[COPY:.*]] = tosa.add %[[WIDE]]
// CHECK-NEXT: %[[NARROW:.*]] = tosa.cast %[[COPY]]
// CHECK-NEXT: return %[[NARROW]], %[[SUM]]
func.func @shared(%x: tensor<4xf32>) -> (tensor<4xi8>, tensor<4xi32>) {
  %zero = "tosa.const"() <{values = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
  %wide = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi32>
  %sum = tosa.add %wide, %zero : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  // expected-warning @+1 {{wraps around}}
  %y = tosa.cast %sum : (tensor<4xi32>) -> tensor<4xi8>
  return %y, %sum : tensor<4xi8>, tensor<4xi32>
}

// Reshapes, a zero point on the left, and floats too short for the bounds.
// CHECK-LABEL: @rearranged
// CHECK: tosa.cast %arg0 : (tensor<2x2xf16>) -> tensor<2x2xf32>
// CHECK-NEXT: tosa.clamp {{.*}} {max_val = 3.277200e+04 : f32, min_val = -3.276300e+04 : f32
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: tosa.add
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: return
func.func @rearranged(%x: tensor<2x2xf16>) -> tensor<4xi16> {
  %zero = "tosa.const"() <{values = dense<-5> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shape = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %wide = tosa.cast %x : (tensor<2x2xf16>) -> tensor<2x2xi32>
  %flat = tosa.reshape %wide, %shape : (tensor<2x2xi32>, !tosa.shape<1>) -> tensor<4xi32>
  %sum = tosa.add %zero, %flat : (tensor<1xi32>, tensor<4xi32>) -> tensor<4xi32>
  // expected-warning @+1 {{wraps around}}
  %y = tosa.cast %sum : (tensor<4xi32>) -> tensor<4xi16>
  return %y : tensor<4xi16>
}

// CHECK-LABEL: @no_zero_point
// CHECK: tosa.clamp {{.*}} {max_val = 2.550000e+02 : f32, min_val = 0.000000e+00 : f32
func.func @no_zero_point(%x: tensor<?xf32>, %scale: tensor<1xf32>) -> tensor<?xui8> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.mul %x, %scale, %shift : (tensor<?xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<?xf32>
  %wide = tosa.cast %scaled : (tensor<?xf32>) -> tensor<?xi32>
  // expected-warning @+1 {{wraps around}}
  %y = tosa.cast %wide : (tensor<?xi32>) -> tensor<?xui8>
  return %y : tensor<?xui8>
}

// Plain casts, sums of integers, and addends that are no zero point.
// CHECK-LABEL: @others
// CHECK-NOT: tosa.clamp
func.func @others(%x: tensor<4xf32>, %n: tensor<4xi32>) {
  %zero = "tosa.const"() <{values = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
  %large = "tosa.const"() <{values = dense<300> : tensor<1xi32>}> : () -> tensor<1xi32>
  %varied = "tosa.const"() <{values = dense<[1, 1, 1, 2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %wide = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi32>
  %plain = tosa.cast %wide : (tensor<4xi32>) -> tensor<4xi8>
  %a = tosa.add %n, %zero : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  %b = tosa.add %wide, %large : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  %c = tosa.add %wide, %varied : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %d = tosa.add %wide, %n : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %0 = tosa.cast %a : (tensor<4xi32>) -> tensor<4xi8>
  %1 = tosa.cast %b : (tensor<4xi32>) -> tensor<4xi8>
  %2 = tosa.cast %c : (tensor<4xi32>) -> tensor<4xi8>
  %3 = tosa.cast %d : (tensor<4xi32>) -> tensor<4xi8>
  return
}
