//===- Aliases.h - Who refers to a buffer -----------------------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_ALIASES_H
#define CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_ALIASES_H

#include "crimp/Dialect/Crimp/IR/Buffers.h"

namespace crimp {

/// The constants that view one buffer. Encoding saves nothing unless it covers
/// all of them.
struct AliasSet {
  BufferOp buffer;
  llvm::SmallVector<ConstantOp, 1> constants;
  /// Set if something other than a constant, such as metadata, needs the bytes.
  mlir::Operation *otherUser = nullptr;
};

std::vector<AliasSet> collectAliasSets(mlir::ModuleOp module,
                                       const BufferTable &buffers);

/// Why `constant` must stay plain on `target`, if it must. Being unread, or
/// having a plain alias, is no such reason: it only makes encoding useless.
std::optional<std::string> whyNotEncodable(ConstantOp constant, BufferOp buffer,
                                           TargetAttr target);

/// Warns of the constants of `set` that are `wanted` but that encoding cannot
/// help, and marks them as skipped. Returns whether the whole set may be
/// encoded.
bool checkWorthEncoding(const AliasSet &set,
                        llvm::function_ref<bool(ConstantOp)> wanted);

/// The module's target; emits an error if it has none.
TargetAttr requireTarget(mlir::ModuleOp module);

} // namespace crimp

#endif // CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_ALIASES_H
