//===- CrimpToLLVM.h - From TOSA and crimp to LLVM --------------*- C++ -*-===//

#ifndef CRIMP_CONVERSION_CRIMPTOLLVM_CRIMPTOLLVM_H
#define CRIMP_CONVERSION_CRIMPTOLLVM_CRIMPTOLLVM_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/CommandLine.h"

namespace crimp {

/// The instructions that multiply neighbouring integers and add the products.
enum class DotProduct : uint8_t {
  None,
  /// `pmaddwd`.
  X86,
  /// `vpdpbusd`, or `pmaddwd` for weights with a zero point.
  Vnni,
  /// `sdot`.
  AArch64,
};

inline llvm::cl::ValuesClass getDotProductValues() {
  return llvm::cl::values(
      clEnumValN(DotProduct::None, "none", "Plain products"),
      clEnumValN(DotProduct::X86, "x86", "Those of SSE2, AVX2 or AVX-512"),
      clEnumValN(DotProduct::Vnni, "vnni", "Those of x86 with VNNI"),
      clEnumValN(DotProduct::AArch64, "aarch64", "Those of +dotprod"));
}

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
/// The same for a processor with other vectors than any of 128 bits.
void buildLoweringToArenaFor(mlir::OpPassManager &pm,
                             const TileAndFusePassOptions &processor);

/// `crimp-lower-to-llvm`: from there to the LLVM dialect.
void buildLoweringToLLVM(mlir::OpPassManager &pm, unsigned indexBitwidth);

void registerLoweringDialects(mlir::DialectRegistry &registry);
void registerLoweringPassesAndPipelines();

} // namespace crimp

#endif // CRIMP_CONVERSION_CRIMPTOLLVM_CRIMPTOLLVM_H
