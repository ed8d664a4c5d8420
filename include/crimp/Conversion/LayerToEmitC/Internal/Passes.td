//===- Passes.td - From layers to C ------------------------*- tablegen -*-===//

#ifndef CRIMP_CONVERSION_LAYERTOEMITC_INTERNAL_PASSES_TD
#define CRIMP_CONVERSION_LAYERTOEMITC_INTERNAL_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertLayerToEmitCPass : Pass<"convert-layer-to-emitc", "::mlir::ModuleOp"> {
  let summary = "Turn placed layers into calls of kernels";
  let description = [{
    Replaces everything in the module with two `emitc.file` ops, `NAME.h` and
    `NAME.c`. Each layer becomes a constant description, its arrays and a call.
    Layers that take turns share a loop. Equal arrays are stored once.
  }];
  let options = [
    Option<"name", "name", "std::string", "\"model\"", "What the C names start with">,
    ListOption<"answers", "self-test", "uint32_t",
               "Adds a self-test, which expects this hash of the outputs in each round">,
    Option<"section", "section", "std::string", "", "The linker section of the weights">,
    ListOption<"weightOffsets", "weight-offsets", "uint64_t",
               "With `layer.binds_weights`: where each array lies in the file">,
    Option<"weightsBytes", "weights-bytes", "uint64_t", "0", "The size of that file">,
    Option<"weightsHash", "weights-hash", "uint32_t", "0", "Its FNV-1a hash">,
  ];
  let dependentDialects = ["::mlir::emitc::EmitCDialect"];
}

#endif // CRIMP_CONVERSION_LAYERTOEMITC_INTERNAL_PASSES_TD
