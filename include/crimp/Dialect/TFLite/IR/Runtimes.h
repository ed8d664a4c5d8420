//===- Runtimes.h - Which runtimes can load a model -------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_TFLITE_IR_RUNTIMES_H
#define CRIMP_DIALECT_TFLITE_IR_RUNTIMES_H

#include "crimp/Dialect/TFLite/IR/TFLite.h"

namespace crimp::tfl {

struct TflmKernel {
  llvm::StringLiteral code;
  /// The method of TFLM's op resolver that registers it.
  llvm::StringLiteral method;
  /// Its fixed permanent arena; negative if unknown.
  int64_t permanentBytes;
};

/// Null if TFLM has no kernel for this operator name or custom code.
const TflmKernel *findTflmKernel(llvm::StringRef code);

/// Why the runtime of `target` cannot run `module`, if a reason is known. A
/// custom operator is no reason, since an application can register its own.
std::optional<std::string> whyNotLoadable(mlir::ModuleOp module,
                                          TargetAttr target);

/// Whether the model lacks operands that LiteRT needs and TFLM does not.
bool isStrippedForTflm(mlir::ModuleOp module);

} // namespace crimp::tfl

#endif // CRIMP_DIALECT_TFLITE_IR_RUNTIMES_H
