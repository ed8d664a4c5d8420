// RUN: crimp-opt %s --crimp-set-target=name=executorch --crimp-plan --remarks-filter=crimp --verify-diagnostics | FileCheck %s

!w = tensor<4096xf32>
crimp.buffer @w0 align 16 = dense<0.0> : !w
crimp.buffer @w1 align 16 = dense<1.0> : !w
crimp.buffer @w2 align 16 = dense<2.0> : !w
crimp.buffer @w3 align 16 = dense<3.0> : !w
crimp.buffer @w4 align 16 = dense<4.0> : !w
crimp.buffer @outside align 16 external "key" size 16384

// Only a weight that standard kernels merely read is decoded.
// CHECK: crimp.constant @w0 plan <codec = lut
// CHECK-NOT: plan <
func.func @main() {
  %read = crimp.constant @w0 : !w
  // expected-remark @below {{a delegate reads it}}
  %delegated = crimp.constant @w1 : !w
  // expected-remark @below {{executorch_prim::et_view.default may keep a reference to it}}
  %viewed = crimp.constant @w2 : !w
  // expected-remark @below {{a MoveCall uses it}}
  %moved = crimp.constant @w3 : !w
  // expected-remark @below {{it is an input or output of its method}}
  %returned = crimp.constant @w4 : !w
  // expected-remark @below {{its bytes are in another file}}
  %external = crimp.constant @outside : !w
  et.instruction "KernelCall" {args = array<i32: 0, 5, 9, 9>}
    callee "aten::mul.out" reads [0, 5](%read, %external : !w, !w)
  et.instruction "DelegateCall" {args = array<i32: 1, 9>} reads [1](%delegated : !w)
  et.instruction "KernelCall" {args = array<i32: 2, 8, 9>}
    callee "executorch_prim::et_view.default" reads [2](%viewed : !w)
  et.instruction "MoveCall" {move_from = 3, move_to = 9} reads [3](%moved : !w)
  et.expose %returned : !w
  return
}
