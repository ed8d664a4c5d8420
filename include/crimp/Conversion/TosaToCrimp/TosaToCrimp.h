//===- TosaToCrimp.h - Compressing the weights of TOSA graphs ---*- C++ -*-===//
//
// All that a front end needs: register the dialects, and add the pipeline.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_CONVERSION_TOSATOCRIMP_TOSATOCRIMP_H
#define CRIMP_CONVERSION_TOSATOCRIMP_TOSATOCRIMP_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "mlir/Pass/PassManager.h"

namespace crimp {

/// On a function's argument or result: the quantized type that it had.
constexpr llvm::StringLiteral kQuantizedTypeAttr = "crimp.quantized_type";

/// Adds crimp, TOSA and the dialects that front ends mix with it, and tells
/// crimp which of TOSA's operands may be decoded.
void registerTosaDialects(mlir::DialectRegistry &registry);

/// Registers the core passes, those below, `crimp-compress-tosa` and
/// `crimp-decompress-tosa`.
void registerTosaPassesAndPipelines();

struct TosaCompressionOptions {
  /// Empty for all that the `crimp` target has; "none" for plain constants.
  llvm::SmallVector<std::string> codecs;
  /// A spec file, to take the planner's place.
  std::string spec;
};

/// `crimp-compress-tosa`. The module may have been compressed before.
void buildTosaCompression(mlir::OpPassManager &pm,
                          const TosaCompressionOptions &options = {});

/// `crimp-decompress-tosa`: back to TOSA with inline constants.
void buildTosaDecompression(mlir::OpPassManager &pm);

/// The stages of compression. Conversion ends with plain, folded constants.
/// Planning is conversion and a plan for each, which encoding carries out.
void buildTosaConversion(mlir::OpPassManager &pm);
void buildTosaPlanning(mlir::OpPassManager &pm,
                       const TosaCompressionOptions &options);
/// The same for another preset that loads TOSA.
void buildTosaPlanning(mlir::OpPassManager &pm,
                       const TosaCompressionOptions &options,
                       llvm::StringRef preset);
void buildTosaEncoding(mlir::OpPassManager &pm);

/// Checks that each resource holds its elements, and makes `dense` those that
/// are zero points, shifts or tables. TOSA's verifiers abort on these, so the
/// module need not have been verified.
mlir::LogicalResult prepareTosaResources(mlir::ModuleOp module);
/// The same for one op.
mlir::LogicalResult prepareTosaResource(mlir::Operation *op);

/// `bytes` holds every element in whole bytes, as a buffer does.
mlir::DenseElementsAttr makeDense(mlir::ShapedType type,
                                  llvm::ArrayRef<uint8_t> bytes);

/// Makes a `tosa.const`.
mlir::Operation *createInlineConstant(mlir::OpBuilder &builder,
                                      mlir::Location loc,
                                      mlir::ElementsAttr elements);

/// What a `tosa.const` or an `arith.constant` tensor holds; otherwise null.
mlir::ElementsAttr getInlineElements(mlir::Operation *op);

/// The resource key or the location's name of such an op; null without either.
mlir::StringAttr getInlineName(mlir::Operation *op);

/// Whether such an op is a zero point, a multiplier, a shift, a table or a pad
/// value, directly or once rearranged.
bool isTosaParameter(mlir::Operation *constant);

/// Why such an op stays inline in `module`; nothing if it can be lifted.
std::optional<std::string> whyNotLiftable(mlir::Operation *constant,
                                          mlir::ModuleOp module);

#define GEN_PASS_DECL
#include "crimp/Conversion/TosaToCrimp/Passes.h.inc"

} // namespace crimp

#endif // CRIMP_CONVERSION_TOSATOCRIMP_TOSATOCRIMP_H
