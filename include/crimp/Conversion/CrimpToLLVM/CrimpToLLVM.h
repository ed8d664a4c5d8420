//===- CrimpToLLVM.h - From TOSA and crimp to LLVM --------------*- C++ -*-===//

#ifndef CRIMP_CONVERSION_CRIMPTOLLVM_CRIMPTOLLVM_H
#define CRIMP_CONVERSION_CRIMPTOLLVM_CRIMPTOLLVM_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "mlir/Pass/PassManager.h"

namespace crimp {

#define GEN_PASS_DECL
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"

/// An entry of a function's `crimp.constants`.
struct FetchedConstant {
  /// Null if the model gives it none.
  mlir::StringAttr name;
  mlir::RankedTensorType type;
  /// The buffer of the elements, or of the stream if there is ancillary data.
  mlir::FlatSymbolRefAttr data;
  mlir::FlatSymbolRefAttr ancillary;

  mlir::DictionaryAttr toAttribute() const;
  static FetchedConstant fromAttribute(mlir::DictionaryAttr attribute);
};

/// `crimp-inline`: leaves only the public functions, with no calls.
void buildInlining(mlir::OpPassManager &pm);

/// `crimp-lower-to-arena`: from the result of `crimp-compress-tosa` to kernels
/// over one arena.
void buildLoweringToArena(mlir::OpPassManager &pm);

/// `crimp-lower-to-llvm`: from there to the LLVM dialect.
void buildLoweringToLLVM(mlir::OpPassManager &pm, unsigned indexBitwidth);

void registerLoweringDialects(mlir::DialectRegistry &registry);
void registerLoweringPassesAndPipelines();

} // namespace crimp

#endif // CRIMP_CONVERSION_CRIMPTOLLVM_CRIMPTOLLVM_H
