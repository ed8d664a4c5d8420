// RUN: crimp-opt %s --crimp-encode --crimp-insert-decodes --et-lower-decodes --crimp-prune-buffers -o %t
// RUN: FileCheck %s < %t
// RUN: crimp-opt %t --crimp-decompress-pte | FileCheck %s --check-prefix=FOLDED
// A look-up that a jump can skip is not folded, so that verification fails.
// RUN: sed '/callee "aten::neg.out"/i et.label 9' %t | crimp-opt --et-fold-lookups | FileCheck %s --check-prefix=KEPT

!w = tensor<5xf32>
#w = {scalar_type = 6, sizes = array<i32: 5>, dim_order = array<i8: 0>}

crimp.buffer @a align 16 = dense<[1.0, 2.0, 1.0, 2.0, 2.0]> : !w
crimp.buffer @b align 16 = dense<[3.0, 3.0, 4.0, 5.0, 3.0]> : !w

// Scratch starts past the 100 bytes of the other method. The two weights lie
// apart because one consumer reads both, and their indices follow them.
// CHECK-LABEL: func.func @main
// CHECK-SAME: non_const_buffer_sizes = array<i64: 0, 192>
// CHECK-SAME: memory_offset_low = 112
// CHECK-SAME: memory_offset_low = 144
// FOLDED-LABEL: func.func @main
// FOLDED-SAME: operators = [{name = "aten::mul", overload = "out"}, {name = "aten::neg", overload = "out"}]
// KEPT-LABEL: func.func @main
// KEPT-COUNT-3: callee "aten::embedding.out"
func.func @main() attributes {et.fields = {
    non_const_buffer_sizes = array<i64: 0, 32>,
    operators = [{name = "aten::mul", overload = "out"}, {name = "aten::neg", overload = "out"}],
    values = [{val_type = "Null", val = {}}, {val_type = "Null", val = {}},
              {val_type = "Tensor", val = {scalar_type = 6, sizes = array<i32: 5>,
                                           allocation_info = {memory_id = 1}}}]}} {
  %a = crimp.constant @a record <index = 0, fields = #w> plan <codec = lut, width = 1> : !w
  %b = crimp.constant @b record <index = 1, fields = #w> plan <codec = lut, width = 2> : !w
  et.chain {}

  // CHECK: et.chain
  // CHECK-NEXT: callee "aten::_to_copy.out" reads [{{.+}}]([[PACKED:%.+]] : tensor<1xui8>)
  // CHECK-NEXT: callee "aten::embedding.out" reads {{.+}}x8xf32>)
  // CHECK-NEXT: callee "aten::_to_copy.out" reads {{.+}} tensor<2xui8>)
  // CHECK-NEXT: callee "aten::embedding.out" reads {{.+}}x4xf32>)
  // CHECK-NEXT: callee "aten::mul.out"{{$}}
  // FOLDED: et.chain
  // FOLDED-NEXT: callee "aten::mul.out" reads [0, 1]
  et.instruction "KernelCall" {args = array<i32: 0, 1, 2, 2>}
    callee "aten::mul.out" reads [0, 1](%a, %b : !w, !w)

  // A jump lands on the look-up, and the second consumer decodes again.
  // CHECK-NEXT: et.label 1
  // CHECK-NEXT: callee "aten::_to_copy.out" reads [{{.+}}]([[PACKED]] : tensor<1xui8>)
  // CHECK-NEXT: callee "aten::embedding.out"
  // CHECK-NEXT: callee "aten::neg.out"{{$}}
  // FOLDED-NEXT: et.label 1
  // FOLDED-NEXT: callee "aten::neg.out" reads [0]
  et.label 1
  et.instruction "KernelCall" {op_index = 1, args = array<i32: 0, 2, 2>}
    callee "aten::neg.out" reads [0](%a : !w)
  return
}

// The model's own look-up fills a value that it names, and so stays.
// FOLDED-LABEL: func.func @own
// FOLDED: callee "aten::embedding.out"
// FOLDED-NEXT: callee "aten::mul.out" reads [0]
crimp.buffer @codes align 16 = dense<0> : tensor<1xi8>
func.func @own() attributes {et.fields = {
    non_const_buffer_sizes = array<i64: 0, 96>,
    operators = [{name = "aten::mul", overload = "out"}],
    values = [{val_type = "Null", val = {}}, {val_type = "Null", val = {}},
              {val_type = "Null", val = {}}, {val_type = "Null", val = {}},
              {val_type = "Tensor", val = {scalar_type = 3, sizes = array<i32: 1>,
                                           allocation_info = {memory_id = 1}}},
              {val_type = "Tensor", val = {scalar_type = 6, sizes = array<i32: 1, 5>,
                  allocation_info = {memory_id = 1, memory_offset_low = 32}}},
              {val_type = "Tensor", val = {scalar_type = 6, sizes = array<i32: 1, 5>,
                  allocation_info = {memory_id = 1, memory_offset_low = 64}}}]}} {
  %a = crimp.constant @a record <index = 0, fields = #w> plan <codec = lut, width = 1> : !w
  %codes = crimp.constant @codes record <index = 1> : tensor<1xui8>
  %book = crimp.constant @b record <index = 2> : tensor<1x5xf32>
  et.chain {}
  et.instruction "KernelCall" {args = array<i32: 1, 3, 3, 4, 4>}
    callee "aten::_to_copy.out" reads [1](%codes : tensor<1xui8>)
  et.instruction "KernelCall" {args = array<i32: 2, 4, 3, 3, 3, 5, 5>}
    callee "aten::embedding.out" reads [2](%book : tensor<1x5xf32>)
  et.instruction "KernelCall" {args = array<i32: 0, 5, 6, 6>}
    callee "aten::mul.out" reads [0](%a : !w)
  return
}

func.func @other() attributes {et.fields = {non_const_buffer_sizes = array<i64: 0, 100>}} {
  return
}
