//===- Expansion.h - What a module's constants come to ----------*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_IR_EXPANSION_H
#define CRIMP_DIALECT_CRIMP_IR_EXPANSION_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "crimp/Host/Limits.h"

namespace crimp {

/// That of a file which holds the buffers of `module`.
Allowance getAllowance(mlir::ModuleOp module);

/// What makes two decoded tensors copies of one constant.
using DecodeSource = std::tuple<mlir::Value, mlir::Value, mlir::Type,
                                ChannelsAttr, mlir::DictionaryAttr>;
DecodeSource getSource(const DecodedTensor &tensor);

/// Spends the size of each decoded constant, without decoding it.
llvm::Error spendOnDecodes(mlir::ModuleOp module, Allowance &allowance);

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_IR_EXPANSION_H
