//===- RunPipeline.h - Stream a batch through a pipeline --------*- C++ -*-===//

#ifndef CRIMP_TOOLS_CRIMP_RUN_RUNPIPELINE_H
#define CRIMP_TOOLS_CRIMP_RUN_RUNPIPELINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace crimp {

/// Each of `parameters` is GROUP:NAME=FILE.
llvm::Error runPipeline(const std::string &config,
                        llvm::ArrayRef<std::string> parameters,
                        llvm::ArrayRef<std::string> inputFiles,
                        llvm::ArrayRef<std::string> outputFiles);

} // namespace crimp

#endif // CRIMP_TOOLS_CRIMP_RUN_RUNPIPELINE_H
