//===- Passes.td - From TFLite operators to layers ---------*- tablegen -*-===//

#ifndef CRIMP_CONVERSION_TFLITETOLAYER_INTERNAL_PASSES_TD
#define CRIMP_CONVERSION_TFLITETOLAYER_INTERNAL_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertTFLiteToLayerPass : Pass<"convert-tfl-to-layer", "::mlir::ModuleOp"> {
  let summary = "Spell out a TFLite model's arithmetic as layers";
  let description = [{
    Replaces the model with one function of `layer` ops, which computes what
    TFLM's reference kernels compute for the first subgraph, bit for bit.
    Operators that no output depends on are dropped. Run `crimp-fold-decodes`
    and `tfl-fold-constants` first.

    If any operator cannot be reproduced exactly, the pass fails with one error
    that lists them all.
  }];
  let dependentDialects = ["::crimp::layer::LayerDialect"];
}

#endif // CRIMP_CONVERSION_TFLITETOLAYER_INTERNAL_PASSES_TD
