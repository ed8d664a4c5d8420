//===- Buffers.h - Finding, making and decoding bytes -----------*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_IR_BUFFERS_H
#define CRIMP_DIALECT_CRIMP_IR_BUFFERS_H

#include "crimp/Codec/Codec.h"
#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "llvm/ADT/CachedHashString.h"

namespace crimp {

/// A resource that refers to `bytes`, which must outlive every use of it.
/// Finding a free `name` takes time linear in the clashes, so vary it.
mlir::ElementsAttr referToBytes(mlir::MLIRContext *context,
                                const llvm::Twine &name,
                                llvm::ArrayRef<uint8_t> bytes);

/// The bytes of a resource or a `dense` attribute; nothing if it has none.
std::optional<llvm::ArrayRef<uint8_t>> getRawBytes(mlir::ElementsAttr data);

/// Equality that looks into resources, which are otherwise never equal, and
/// leaves symbols to `isSameSymbol`, if it is given.
bool haveEqualContents(
    mlir::Attribute a, mlir::Attribute b,
    llvm::function_ref<bool(mlir::FlatSymbolRefAttr, mlir::FlatSymbolRefAttr)>
        isSameSymbol = nullptr);

/// What `codec` needs to know of a tensor, or why it cannot hold that tensor.
llvm::Expected<ElementLayout> getElementLayout(mlir::RankedTensorType type,
                                               ChannelsAttr channels,
                                               Codec codec);

/// The buffers of a module, by name.
class BufferTable {
public:
  explicit BufferTable(mlir::ModuleOp module);

  BufferOp lookup(ConstantOp constant) const;
  /// Null unless `symbol` names a buffer.
  BufferOp lookup(mlir::Attribute symbol) const;
  /// The bytes behind `value`; nothing unless it is a constant.
  std::optional<llvm::ArrayRef<uint8_t>> getBytes(mlir::Value value) const;
  llvm::Expected<TensorView> getView(ConstantOp constant, Codec codec) const;

  llvm::Expected<Codec> getCodec(const DecodedTensor &tensor) const;
  /// The index width of a LUT; 0 if its header has none.
  unsigned getLutWidth(const DecodedTensor &tensor) const;
  /// The bytes that the runtime would decode.
  llvm::Expected<std::vector<uint8_t>>
  evaluate(const DecodedTensor &tensor) const;

  /// Adds a buffer after the others, named `stem` and a number.
  BufferOp create(mlir::Location loc, llvm::StringRef stem,
                  std::vector<uint8_t> bytes, int64_t alignment);
  /// The same, but equal bytes get one buffer, of the largest alignment.
  BufferOp getOrCreate(mlir::Location loc, llvm::StringRef stem,
                       std::vector<uint8_t> bytes, int64_t alignment);
  /// As `create`, for bytes that outlive the module.
  BufferOp refer(mlir::Location loc, llvm::StringRef stem,
                 llvm::ArrayRef<uint8_t> bytes, int64_t alignment);
  BufferOp createExternal(mlir::Location loc, llvm::StringRef key,
                          uint64_t size);

private:
  BufferOp add(mlir::Location loc, llvm::StringRef stem, int64_t alignment);

  mlir::ModuleOp module;
  mlir::SymbolTable symbols;
  llvm::DenseMap<llvm::CachedHashStringRef, BufferOp> bufferWithBytes;
  BufferOp last;
  unsigned nextNumber = 0;
};

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_IR_BUFFERS_H
