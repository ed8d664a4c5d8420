//===- RowLookups.h - Decode only the rows that are read --------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_EXECUTORCH_TRANSFORMS_ROWLOOKUPS_H
#define CRIMP_LIB_DIALECT_EXECUTORCH_TRANSFORMS_ROWLOOKUPS_H

#include "crimp/Dialect/ExecuTorch/Internal/MethodEditor.h"
#include "crimp/Host/Limits.h"

namespace crimp::et {

/// Takes a tensor, a list of sizes, and the result twice.
constexpr llvm::StringLiteral kReshape = "aten::view_copy.out";

/// The addresses of a planned tensor in the scratch arena.
struct Range {
  int64_t start = 0;
  int64_t end = 0;

  bool overlaps(Range other) const {
    return start < other.end && other.start < end;
  }
};

inline std::optional<Range> getScratchRange(const Fields &allocation,
                                            int64_t size) {
  if (allocation.getInt("memory_id") != kScratchArena)
    return std::nullopt;
  int64_t start = ((allocation.getInt("memory_offset_high") & 0xFFFF) << 32) +
                  allocation.getInt("memory_offset_low");
  return Range{start, start + std::clamp<int64_t>(size, 0, int64_t{1} << 48)};
}

/// Nothing unless `tensor` lies in the scratch arena.
inline std::optional<Range> getTensorRange(mlir::MLIRContext *context,
                                           const Fields &tensor) {
  mlir::RankedTensorType type = getTensorType(context, tensor);
  return getScratchRange(tensor.getTable("allocation_info"),
                         type ? getByteSize(type).value_or(1) : 1);
}

/// Whether a delegate's own scratch space, which is planned but is not a value,
/// reaches beyond `address`.
bool hasDelegateScratchBeyond(mlir::func::FuncOp method, int64_t address);

/// Gives the method `values` and a scratch arena of `scratchBytes`, and drops
/// the operators after the last one that is called.
void shrinkMethod(mlir::func::FuncOp method,
                  llvm::ArrayRef<mlir::Attribute> values, int64_t scratchBytes);

/// Adds the constant whose row `v` has the values that the byte `v` stands for.
mlir::Value addByteTable(const DecodedTensor &tensor, MethodEditor &editor,
                         BufferTable &buffers);

/// Replaces each decode of an embedding table, and its reader, with four
/// instructions: look the packed rows up, widen their bytes to indices, look
/// those up, and copy the values to the reader's result.
void lowerRowLookups(mlir::ModuleOp module, BufferTable &buffers);
/// The reverse, to a plain table. Other look-ups must be folded first.
void foldRowLookups(mlir::ModuleOp module, BufferTable &buffers);
llvm::Error spendOnRowLookups(mlir::ModuleOp module, const BufferTable &buffers,
                              Allowance &allowance);

} // namespace crimp::et

#endif // CRIMP_LIB_DIALECT_EXECUTORCH_TRANSFORMS_ROWLOOKUPS_H
