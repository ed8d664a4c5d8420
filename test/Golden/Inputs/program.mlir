// y = x + w, and one key of named data.
module {
  crimp.buffer @w align 16 = dense<1.5> : tensor<1024xf32>
  crimp.buffer @note align 1 = dense<[1, 2, 3]> : tensor<3xi8>
  func.func @forward() attributes {et.fields = {
      name = "forward", inputs = array<i32: 1>, outputs = array<i32: 2>,
      operators = [{name = "aten::add", overload = "out"}],
      non_const_buffer_sizes = array<i64: 0, 8192>,
      values = [
        {val_type = "Null", val = {}},
        {val_type = "Tensor", val = {scalar_type = 6, sizes = array<i32: 1024>,
          dim_order = array<i8: 0>, allocation_info = {memory_id = 1}}},
        {val_type = "Tensor", val = {scalar_type = 6, sizes = array<i32: 1024>,
          dim_order = array<i8: 0>,
          allocation_info = {memory_id = 1, memory_offset_low = 4096}}},
        {val_type = "Int", val = {int_val = 1}}]}} {
    %w = crimp.constant @w record <index = 0, fields = {scalar_type = 6,
           sizes = array<i32: 1024>, dim_order = array<i8: 0>}> : tensor<1024xf32>
    et.chain {}
    et.instruction "KernelCall" {args = array<i32: 1, 0, 3, 2, 2>}
      callee "aten::add.out" reads [0](%w : tensor<1024xf32>)
    return
  }
  crimp.named_data "note" = @note align 1
  et.program {}
}
