//===- Tensors.h - Records, sizes and names of tensors ----------*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_IR_TENSORS_H
#define CRIMP_DIALECT_CRIMP_IR_TENSORS_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "llvm/Support/Error.h"

namespace crimp {

/// On a function's argument or result.
constexpr llvm::StringLiteral kRecordAttr = "crimp.record";

/// Never null: a value without a record has an empty one.
RecordAttr getRecord(mlir::Value value);
void setRecord(mlir::Value value, RecordAttr record);
/// Setting them one by one takes quadratic time.
void setArgumentRecords(mlir::func::FuncOp function,
                        llvm::ArrayRef<RecordAttr> records);

/// The arguments and op results of `function` that are tensors, in order.
llvm::SmallVector<mlir::Value> getTensors(mlir::func::FuncOp function);

/// The bytes that a dense tensor takes; nothing if its type does not say.
std::optional<int64_t> getByteSize(mlir::Type type);

mlir::RankedTensorType withDim(mlir::RankedTensorType type, int64_t axis,
                               int64_t size);

/// Null if it has none. A constant's name outlives stripping, in its location.
mlir::StringAttr getTensorName(mlir::Value value);

/// Such as `tensor 7 "conv/weights"`, for diagnostics.
std::string describeTensor(mlir::Value value);
/// The same, without counting the functions before the tensor's own.
std::string describeTensor(mlir::Value value, size_t subgraph);

/// Whether no operator reads `constant` and no function returns it.
bool isUnread(ConstantOp constant);

/// Why `use` may not read a decoded tensor on `target`; nothing if it may.
std::optional<std::string> whyNotDecodable(mlir::OpOperand &use,
                                           TargetAttr target);

/// Whether `op` is an instruction of the model, not a mere declaration.
bool runsOnDevice(mlir::Operation *op);

bool hasDecodes(mlir::ModuleOp module);

/// Checks that each decode reads constants, that only the next instruction
/// reads its results, and that `target`, if not null, allows it.
llvm::Error checkDecodes(mlir::ModuleOp module, TargetAttr target);

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_IR_TENSORS_H
