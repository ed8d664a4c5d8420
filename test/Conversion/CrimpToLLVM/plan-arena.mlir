// RUN: crimp-opt %s --split-input-file --crimp-plan-arena --verify-diagnostics | FileCheck %s

func.func private @use(memref<8xf32>, memref<8xf32>)

// A buffer lives from its first use, not its allocation, so the third takes the
// place of the first.
// CHECK-LABEL: func @chain
// CHECK-SAME: (%{{.*}}: memref<64xi8>, %{{.*}}: memref<8xf32>)
// CHECK-SAME: crimp.arena_bytes = 64
// CHECK-NOT: memref.alloc
func.func @chain(%out: memref<8xf32>) {
  %a = memref.alloc() : memref<8xf32>
  %b = memref.alloc() : memref<8xf32>
  %c = memref.alloc() : memref<8xf32>
  call @use(%a, %b) : (memref<8xf32>, memref<8xf32>) -> ()
  call @use(%b, %c) : (memref<8xf32>, memref<8xf32>) -> ()
  call @use(%c, %out) : (memref<8xf32>, memref<8xf32>) -> ()
  return
}

// What a fetch returns may be its scratch, which so lives as long.
// CHECK-LABEL: func @alias
// CHECK-SAME: crimp.arena_bytes = 64
func.func @alias(%out: memref<8xf32>) {
  %scratch = memref.alloc() : memref<8xf32>
  %w = crimp.fetch 0 into %scratch : memref<8xf32>
  %b = memref.alloc() : memref<8xf32>
  call @use(%b, %out) : (memref<8xf32>, memref<8xf32>) -> ()
  call @use(%w, %out) : (memref<8xf32>, memref<8xf32>) -> ()
  return
}

// The next iteration reads %outer again, after %inner was written.
// CHECK-LABEL: func @loop
// CHECK-SAME: crimp.arena_bytes = 64
func.func @loop(%out: memref<8xf32>, %n: index) {
  %outer = memref.alloc() : memref<8xf32>
  scf.for %i = %n to %n step %n {
    func.call @use(%outer, %out) : (memref<8xf32>, memref<8xf32>) -> ()
    %inner = memref.alloc() : memref<8xf32>
    func.call @use(%inner, %out) : (memref<8xf32>, memref<8xf32>) -> ()
  }
  return
}

// -----

func.func @dynamic(%n: index) {
  // expected-error @+1 {{'memref<?xf32>' is dynamic or too large for an arena}}
  %a = memref.alloc(%n) : memref<?xf32>
  return
}

// -----

func.func @escapes() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  // expected-error @+1 {{'func.return' passes on a buffer, which has no fixed place in the arena}}
  return %a : memref<4xf32>
}
