//===- MethodEditor.h - Adding to a method ----------------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_EXECUTORCH_INTERNAL_METHODEDITOR_H
#define CRIMP_DIALECT_EXECUTORCH_INTERNAL_METHODEDITOR_H

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"

namespace crimp::et {

/// The schema's numbers for some types of element.
constexpr int64_t kByteType = 0;
constexpr int64_t kInt8Type = 1;
constexpr int64_t kInt32Type = 3;
constexpr int64_t kInt64Type = 4;
constexpr int64_t kHalfType = 5;
constexpr int64_t kFloatType = 6;

llvm::ArrayRef<int32_t> getArgs(InstructionOp op);
int32_t getSlot(mlir::Value constant);
/// The method called "forward", or else the first; null if there is none.
mlir::func::FuncOp getMainMethod(mlir::ModuleOp program);

/// Adds values, operators and scratch space, all after the method's own.
class MethodEditor {
public:
  explicit MethodEditor(mlir::func::FuncOp method);

  /// Empty unless the value is a tensor that is no constant.
  Fields getTensorAt(int32_t slot) const;
  void setTensorAt(int32_t slot, const Fields &tensor);

  int32_t addValue(llvm::StringRef kind, const Fields &value);
  /// Scalars never change, and neither does a view of scratch space.
  int32_t getSharedValue(llvm::StringRef kind, const Fields &value);
  int32_t getInt(int64_t value);

  /// A tensor in row-major order.
  Fields makeTensor(int64_t scalarType, llvm::ArrayRef<int32_t> sizes) const;
  /// Places `tensor` in the scratch arena, which grows to hold it.
  Fields allocate(Fields tensor, int64_t offset, int64_t bytes);
  ConstantOp addConstant(mlir::OpBuilder &builder, mlir::Location loc,
                         BufferOp buffer, const Fields &tensor);

  /// Adds a call before `next`. `constants` are those among `args`.
  void call(InstructionOp next, llvm::StringRef callee,
            llvm::ArrayRef<int32_t> args, mlir::ValueRange constants);

  /// The runtime must have every listed operator, even if nothing calls it.
  void dropUnusedOperators();
  /// Stores the changes in the method.
  void commit();

  Fields fields;

private:
  mlir::func::FuncOp method;
  mlir::MLIRContext *context;
  llvm::SmallVector<mlir::Attribute> values;
  llvm::SmallVector<mlir::Attribute> operators;
  llvm::DenseMap<mlir::DictionaryAttr, int32_t> shared;
  int64_t scratchEnd = 0;
};

} // namespace crimp::et

#endif // CRIMP_DIALECT_EXECUTORCH_INTERNAL_METHODEDITOR_H
