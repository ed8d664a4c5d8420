//===- Output.h - Write a model as a file or as a C array -------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_MODEL_OUTPUT_H
#define CRIMP_LIB_DRIVER_MODEL_OUTPUT_H

#include "Model/Model.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Report/Report.h"

namespace crimp {

struct ModelOutput {
  llvm::StringRef path;
  const Image &image;
  /// What `image` was exported from.
  mlir::ModuleOp module;
  /// The input that it replaces, whose names an array keeps. May be null.
  const Model *origin = nullptr;
  /// Of `image`; it is made if an array's header needs it and this is null.
  const ModelSummary *summary = nullptr;
};

/// Adds `output` to `files`, as a C array if its path asks for one.
mlir::LogicalResult
addOutput(OutputFiles &files, const ModelOutput &output,
          llvm::function_ref<void(uint64_t)> progress = nullptr);

/// Adds `result`, which was made from `origin`.
mlir::LogicalResult addOutput(OutputFiles &files, llvm::StringRef path,
                              const Model &result, const Model &origin,
                              const ModelSummary *summary = nullptr);

/// Adds the report's page, unless `page` is empty, and commits all files.
template <typename Summary>
mlir::LogicalResult commitWithPage(OutputFiles &files, llvm::StringRef page,
                                   const Summary &summary,
                                   mlir::MLIRContext &context) {
  llvm::Error error = page.empty()
                          ? llvm::Error::success()
                          : files.add(page, [&](llvm::raw_ostream &os) {
                              printHtml(os, summary);
                            });
  return emitIfError(context, error ? std::move(error) : files.commit());
}

/// The name of the array that is written to `path` in place of `origin`.
std::string getArraySymbol(const Model &origin, llvm::StringRef path);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_MODEL_OUTPUT_H
