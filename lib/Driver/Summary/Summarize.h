//===- Summarize.h - From a model to the reports' data ----------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_SUMMARY_SUMMARIZE_H
#define CRIMP_LIB_DRIVER_SUMMARY_SUMMARIZE_H

#include "Model/Model.h"
#include "Summary/Setting.h"
#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "crimp/Report/Summary.h"

namespace crimp {

ModelSummary summarize(const Model &model, const Setting &setting = {});

/// Says which runtimes load a TFLite model. Gives the arena and the time if
/// TFLM is among them, or is what `setting` asks for.
void summarizeRuntimes(mlir::ModuleOp module, const Setting &setting,
                       ModelSummary &summary);

/// A row for each plain constant and each decoded tensor, by index.
std::vector<TensorRow> listTensors(mlir::ModuleOp module);

/// Such as "64x3xi8".
std::string formatType(mlir::RankedTensorType type);

/// Accounts for every byte of a binary file.
std::vector<FilePart> listFileParts(const Model &model);

/// The row of a constant or decoded tensor, with nothing stored yet.
TensorRow makeRow(mlir::Value tensor, int64_t subgraph);

/// Adds the codec, streams and own tables of each decoded tensor to its row.
/// Returns the bytes of the tables that several rows use.
int64_t
addDecodesToRows(mlir::ModuleOp module,
                 llvm::function_ref<TensorRow &(mlir::Value stream)> rowOf);

/// A tensor's name, or else its index.
std::string getLabel(mlir::Value tensor);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_SUMMARY_SUMMARIZE_H
