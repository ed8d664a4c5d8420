//===- Passes.td - From TOSA to layers ---------------------*- tablegen -*-===//

#ifndef CRIMP_CONVERSION_TOSATOLAYER_INTERNAL_PASSES_TD
#define CRIMP_CONVERSION_TOSATOLAYER_INTERNAL_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertTosaToLayerPass : Pass<"convert-tosa-to-layer", "::mlir::ModuleOp"> {
  let summary = "Gather TOSA's operators into layers";
  let description = [{
    Replaces the module's one public function with one of `layer` ops. Its shapes
    must be fixed, its types storage types, and its constants inline.

    TOSA spells quantized arithmetic out in int32. A convolution takes in the
    `rescale` after it, and a chain of functions of one byte becomes a table. A sum
    or product of two such chains becomes one layer if that is right for all 65,536
    pairs. If anything that an output needs is left, the pass fails with one error
    that lists it all.
  }];
  let dependentDialects = ["::crimp::layer::LayerDialect"];
}

#endif // CRIMP_CONVERSION_TOSATOLAYER_INTERNAL_PASSES_TD
