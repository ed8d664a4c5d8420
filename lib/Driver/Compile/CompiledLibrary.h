//===- CompiledLibrary.h - The code and weights of one module ---*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_COMPILE_COMPILEDLIBRARY_H
#define CRIMP_LIB_DRIVER_COMPILE_COMPILEDLIBRARY_H

#include "crimp/Format/Object/Object.h"
#include "crimp/Report/Summary.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace crimp {

/// It refers to bytes that the module's context owns.
struct CompiledLibrary {
  /// Lowers `module`, which `crimp-compress-tosa` has made, in place.
  static mlir::FailureOr<CompiledLibrary> build(mlir::ModuleOp module,
                                                const CodeGenerator &generator,
                                                llvm::StringRef name,
                                                bool linkWeights);

  void addTo(CompileSummary &summary) const;

  LibraryDescription description;
  Weights weights;
  Image weightsFile;
  std::string code;
};

/// What a caller knows the arguments and results of `function` as.
std::vector<std::string> getInputNames(mlir::func::FuncOp function);
std::vector<std::string> getOutputNames(mlir::func::FuncOp function);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_COMPILE_COMPILEDLIBRARY_H
