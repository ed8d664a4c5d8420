// RUN: crimp-opt %s --crimp-copy-carried-buffers --canonicalize | FileCheck %s

// CHECK-LABEL: func @branch
// CHECK: %[[RESULT:.*]] = memref.alloc
// CHECK: scf.if %{{.*}} {
// CHECK:   %[[INNER:.*]] = memref.alloc
// CHECK:   linalg.copy ins(%[[INNER]] {{.*}} outs(%[[RESULT]]
// CHECK: else
// CHECK:   linalg.copy ins(%arg1 {{.*}} outs(%[[RESULT]]
// CHECK: linalg.copy ins(%[[RESULT]]
func.func @branch(%condition: i1, %x: memref<4xf32>, %out: memref<4xf32>) {
  %result = scf.if %condition -> memref<4xf32> {
    %inner = memref.alloc() : memref<4xf32>
    linalg.exp ins(%x : memref<4xf32>) outs(%inner : memref<4xf32>)
    scf.yield %inner : memref<4xf32>
  } else {
    scf.yield %x : memref<4xf32>
  }
  linalg.copy ins(%result : memref<4xf32>) outs(%out : memref<4xf32>)
  return
}
