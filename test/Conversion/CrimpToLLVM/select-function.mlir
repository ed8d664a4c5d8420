// RUN: crimp-opt %s --crimp-select-function=name=b | FileCheck %s
// CHECK: func.func private @a
// CHECK: func.func @b

// RUN: not crimp-opt %s --crimp-select-function=name=c 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: there is no function @c

// Only a location without a file gains one.
// RUN: crimp-opt %s --crimp-locate-in-file=file=net.mlirbc --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOCATED
// LOCATED: return loc(fused["exit", "net.mlirbc":0:0])
// LOCATED: return loc("other.py":1:2)

func.func @a() {
  return loc("exit")
}
func.func private @b() {
  return loc("other.py":1:2)
}
