// DEFINE: %{refused} = %s | not crimp-translate --export-const-loader 2>&1 | FileCheck %s --check-prefix

// Bytes with no layout are stored as uint8.
// RUN: crimp-translate --export-const-loader %s | crimp inspect - | FileCheck %s
// CHECK-DAG: bytes 4xui8
// CHECK-DAG: square 2x2xi8
module attributes {et.functions = [{name = "f", keys = ["square"]}]} {
  crimp.buffer @b align 1 = dense<[1, 2, 3, 4]> : tensor<4xi8>
  crimp.named_data "bytes" = @b align 1
  crimp.named_data "square" = @b align 1
    layout {scalar_type = 1, sizes = array<i32: 2, 2>, dim_order = array<i8: 0, 1>}
}

// RUN: sed 's/i8: 0, 1/i8: 1, 0/' %{refused}=ORDER
// ORDER: the key "square" has a dimension order that is not row-major
// RUN: sed 's/scalar_type = 1/scalar_type = 12/' %{refused}=QUANTIZED
// QUANTIZED: the key "square" has a type that only a .ptd can hold
// RUN: sed 's/i32: 2, 2/i32: 1, 2/' %{refused}=LONG
// LONG: the key "square" is longer than its layout
// RUN: sed 's/\["square"/["round"/' %{refused}=MISSING
// MISSING: the function "f" needs the key "round", which is missing
// RUN: sed 's/\["square"/[1/' %{refused}=MALFORMED
// MALFORMED: et.functions must give each function a name and keys
