//===- ExecuTorch.h - A thin carrier for programs ---------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_EXECUTORCH_IR_EXECUTORCH_H
#define CRIMP_DIALECT_EXECUTORCH_IR_EXECUTORCH_H

#include "crimp/Dialect/Crimp/IR/Fields.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorchDialect.h.inc"

#define GET_OP_CLASSES
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorchOps.h.inc"

namespace crimp::et {

constexpr llvm::StringLiteral kFieldsAttr = "et.fields";
/// On an external buffer: the layout that its key must have.
constexpr llvm::StringLiteral kLayoutAttr = "et.layout";
constexpr llvm::StringLiteral kTargetName = "executorch";

/// Null if the module is no program.
ProgramOp getProgram(mlir::ModuleOp module);

Fields getFields(mlir::func::FuncOp method);
void setFields(mlir::func::FuncOp method, const Fields &fields);

/// The tensor in an entry of `values`; empty if it holds anything else.
Fields getTensor(const Fields &value);
mlir::DictionaryAttr makeValue(mlir::MLIRContext *context, llvm::StringRef kind,
                               const Fields &fields);

/// The type that a tensor's or a layout's fields give; null if there is none.
mlir::RankedTensorType getTensorType(mlir::MLIRContext *context,
                                     const Fields &tensor);
/// Null for a type that is unknown, or is packed.
mlir::Type getElementType(mlir::MLIRContext *context, int64_t scalarType);
/// The fields of a tensor that its key in a data file must repeat.
mlir::DictionaryAttr getLayout(mlir::MLIRContext *context,
                               const Fields &tensor);

/// The indices of the values that an instruction names.
llvm::SmallVector<int32_t> getNamedValues(llvm::StringRef kind,
                                          const Fields &instruction);
/// The indices in an entry of `values` that is a list of tensors.
llvm::ArrayRef<int32_t> getListedTensors(const Fields &value);
/// The record of the constant that stands for the value at `slot`.
RecordAttr makeRecord(mlir::MLIRContext *context, int64_t slot,
                      const Fields &tensor);

// A look-up is these two instructions in a row.
/// Takes the packed bytes, false, null, and the indices twice.
constexpr llvm::StringLiteral kWiden = "aten::_to_copy.out";
/// Takes the table, the indices, -1, false, false, and the rows twice.
constexpr llvm::StringLiteral kLookUp = "aten::embedding.out";

/// The arena that holds activations, and so the scratch space of decodes.
constexpr int64_t kScratchArena = 1;

/// Where scratch space may start. Loaders may give all methods the same arena,
/// and one method's state can lie anywhere in it, so this is past all of them.
int64_t getScratchStart(mlir::ModuleOp module);

/// The planned memory of the method that needs the most.
int64_t getArenaBytes(mlir::ModuleOp module);

/// The scratch space that decoding one tensor of `width`-bit indices takes.
struct LookupSizes {
  LookupSizes(mlir::RankedTensorType type, unsigned width);

  int64_t valuesPerByte;
  int64_t packedBytes;
  /// Both are rounded up to the arena's alignment.
  int64_t indexBytes;
  int64_t decodedBytes;
};

/// Compares values, instructions, delegates and named data, and names the first
/// difference. Both modules must share a context and have no look-ups.
llvm::Error checkEquivalent(mlir::ModuleOp a, mlir::ModuleOp b);

} // namespace crimp::et

#endif // CRIMP_DIALECT_EXECUTORCH_IR_EXECUTORCH_H
