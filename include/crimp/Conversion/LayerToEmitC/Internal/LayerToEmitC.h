//===- LayerToEmitC.h - From layers to C ------------------------*- C++ -*-===//

#ifndef CRIMP_CONVERSION_LAYERTOEMITC_INTERNAL_LAYERTOEMITC_H
#define CRIMP_CONVERSION_LAYERTOEMITC_INTERNAL_LAYERTOEMITC_H

#include "crimp/Dialect/Layer/Internal/Kernels.h"
#include "crimp/Report/Generation.h"
#include "mlir/Pass/Pass.h"

namespace crimp {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Conversion/LayerToEmitC/Internal/Passes.h.inc"

/// Opens every file of a generated folder, which tells them from the user's.
constexpr llvm::StringLiteral kGeneratedMark = "Written by crimp generate.";

/// Why C cannot have a model called `name`; empty if it can.
llvm::StringRef findNameFault(llvm::StringRef name);

struct MeasuredProgram {
  Footprint footprint;
  layer::KernelSet kernels;
};

/// What the C for a placed module will cost. Fails with an error where
/// `convert-layer-to-emitc` would.
mlir::FailureOr<MeasuredProgram> measureProgram(mlir::ModuleOp module,
                                                bool hasSelfTest);

struct WeightArray {
  std::string name;
  std::vector<uint8_t> bytes;
};
/// What a weights file must hold for a placed module, in the order of the
/// pass's `weight-offsets`.
mlir::FailureOr<std::vector<WeightArray>> listWeights(mlir::ModuleOp module);

/// Why C cannot name a section so; empty if it can.
llvm::StringRef findSectionFault(llvm::StringRef section);
/// The functions that the user must define for `model`, if it is called `name`.
std::vector<std::string> listCustomFunctions(mlir::func::FuncOp model,
                                             llvm::StringRef name);
/// Whether the last bits of its results depend on the compiler.
bool computesInFloats(mlir::func::FuncOp model);

/// What a self-test feeds to `model`: for each input, the bytes of all rounds.
std::vector<std::vector<uint8_t>> makeNoise(mlir::func::FuncOp model,
                                            size_t rounds);
/// What it expects of one round's outputs, and NAME_bind of a weights file.
uint32_t hashOutputs(llvm::ArrayRef<llvm::ArrayRef<uint8_t>> outputs);

} // namespace crimp

#endif // CRIMP_CONVERSION_LAYERTOEMITC_INTERNAL_LAYERTOEMITC_H
