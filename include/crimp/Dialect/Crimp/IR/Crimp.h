//===- Crimp.h - The crimp dialect ------------------------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_IR_CRIMP_H
#define CRIMP_DIALECT_CRIMP_IR_CRIMP_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "crimp/Dialect/Crimp/IR/CrimpDialect.h.inc"
#include "crimp/Dialect/Crimp/IR/CrimpEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "crimp/Dialect/Crimp/IR/CrimpAttrs.h.inc"

#include "crimp/Dialect/Crimp/IR/CrimpInterfaces.h.inc"

namespace crimp {

/// The target whose runtime is crimp's own.
constexpr llvm::StringLiteral kOwnTargetName = "crimp";

/// On a lowered function: what `crimp.fetch` counts in, and its arena's size.
constexpr llvm::StringLiteral kConstantsAttr = "crimp.constants";
constexpr llvm::StringLiteral kArenaBytesAttr = "crimp.arena_bytes";

constexpr llvm::StringLiteral kSegmentAlignmentAttr = "crimp.segment_alignment";

/// What every segment of the module's file is aligned to; 128 unless it is set.
uint64_t getSegmentAlignment(mlir::ModuleOp module);
void setSegmentAlignment(mlir::ModuleOp module, uint64_t alignment);

/// One result of a decode, and all that it is made from.
struct DecodedTensor {
  mlir::Value stream;
  mlir::Value ancillary;
  mlir::RankedTensorType type;
  ChannelsAttr channels;
  RecordAttr record;
};

namespace detail {
RecordAttr getArrayRecord(mlir::ArrayAttr records, unsigned result);
mlir::ArrayAttr setArrayRecord(mlir::ArrayAttr records, unsigned resultCount,
                               unsigned result, RecordAttr record);
mlir::LogicalResult verifyOnePerResult(mlir::Operation *op,
                                       mlir::ArrayAttr array,
                                       llvm::StringRef what);
} // namespace detail

/// The trait of an op whose `records` has one entry for each result.
template <typename Op>
struct RecordArray : mlir::OpTrait::TraitBase<Op, RecordArray> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return detail::verifyOnePerResult(op, llvm::cast<Op>(op).getRecordsAttr(),
                                      "records");
  }
};

} // namespace crimp

#define GET_OP_CLASSES
#include "crimp/Dialect/Crimp/IR/CrimpOps.h.inc"

#endif // CRIMP_DIALECT_CRIMP_IR_CRIMP_H
