//===- Folder.h - The files of generated C ----------------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_GENERATE_FOLDER_H
#define CRIMP_LIB_DRIVER_GENERATE_FOLDER_H

#include "crimp/Dialect/Layer/Internal/Kernels.h"
#include "crimp/Driver/Generate.h"
#include "crimp/Layout/OutputFiles.h"

namespace crimp {

/// After a model's name, for the copy that has the weights of `--lossy`.
constexpr llvm::StringLiteral kLossySuffix = ".lossy.tflite";

/// The names of the models that have been generated into `folder`, in order.
std::vector<std::string> listGeneratedModels(llvm::StringRef folder);
/// The paths of the kernel sources that it has.
std::vector<std::string> listKernelSources(llvm::StringRef folder);
std::string joinPath(llvm::StringRef folder, const llvm::Twine &file);

/// The name of the model at `path`, if the user gives none.
std::string getDefaultName(llvm::StringRef path);

/// Where the C of `options` goes.
std::string getSourceFolder(const GenerateOptions &options);

/// Adds the model's two files from `module`, the kernels, and what builds them.
/// Returns their paths within the folder. Fails rather than replace a source of
/// the user's.
mlir::FailureOr<std::vector<std::string>>
addFolder(OutputFiles &files, const GenerateOptions &options,
          llvm::StringRef name, mlir::ModuleOp module,
          const layer::KernelSet &kernels);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_GENERATE_FOLDER_H
