//===- Passes.td - Passes that need the formats ------------*- tablegen -*-===//

#ifndef CRIMP_DRIVER_INTERNAL_PASSES_TD
#define CRIMP_DRIVER_INTERNAL_PASSES_TD

include "mlir/Pass/PassBase.td"

def DataToTosaPass : Pass<"crimp-data-to-tosa", "::mlir::ModuleOp"> {
  let summary = "Turn a data file into TOSA functions that return its tensors";
  let description = [{
    Each function that the file lists returns its constants, decoded and inline.
    One more, `@constants`, returns those that no function lists.
  }];
}

#endif // CRIMP_DRIVER_INTERNAL_PASSES_TD
