//===- Ports.h - What a model takes as inputs -------------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSY_PORTS_H
#define CRIMP_LIB_DRIVER_LOSSY_PORTS_H

#include "Model/Model.h"
#include "crimp/Host/Npy.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/JSON.h"

namespace crimp {

/// An input that is a tensor.
struct InputPort {
  /// Those that it may have in a .npz file, the best first.
  llvm::SmallVector<std::string> names;
  /// Absent unless NumPy has a type for it.
  std::optional<ArrayType> type;
  /// Whether the type's shape is only an upper bound.
  bool isDynamic = false;
  /// The scale and the zero point.
  std::optional<std::pair<float, int64_t>> quantization = std::nullopt;
};

/// The graph that samples are for, unless they name another. May be null.
mlir::func::FuncOp getMainGraph(const Model &model);
/// The methods of a program, or the main graph of any other model.
llvm::SmallVector<mlir::func::FuncOp> getEntryPoints(const Model &model);

/// Whether callers can also enter graphs that are not among those.
bool hasOtherSignatures(const Model &model);

std::vector<InputPort> getInputPorts(mlir::func::FuncOp graph);
/// As `RunRequest::arguments`.
llvm::json::Array describeArguments(mlir::func::FuncOp method);

/// Nothing unless NumPy has a type for it.
std::optional<ArrayType> getArrayType(mlir::Type tensor);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSY_PORTS_H
