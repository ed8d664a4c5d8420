// RUN: crimp-opt %s --crimp-plan | FileCheck %s

// The saving must also pay for having any decode at all. No budget is set, so
// the reason must not blame one.
// CHECK-LABEL: func @setup_cost
// CHECK-NEXT: @w skipped "no codec makes it smaller"
module attributes {crimp.target = #crimp.target<
    name = "board", codecs = ["lut"], element_types = [i8], alignment = 16, costs = <setup_bytes = 1024>>} {
  crimp.buffer @w align 16 = dense<1> : tensor<1024xi8>
  func.func @setup_cost() -> tensor<1024xi8> {
    %w = crimp.constant @w : tensor<1024xi8>
    return %w : tensor<1024xi8>
  }
}
