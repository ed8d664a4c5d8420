//===- LoadStages.h - Stages from compiled libraries ------------*- C++ -*-===//

#ifndef CRIMP_LIB_PIPELINE_LOADSTAGES_H
#define CRIMP_LIB_PIPELINE_LOADSTAGES_H

#include "crimp/Host/LoadedLibrary.h"
#include "crimp/Pipeline/Config.h"

namespace crimp::pipeline {

/// What a `config` file leads to. The stages refer to the libraries.
struct LoadedStages {
  struct Library {
    LoadedLibrary loaded;
    const CrimpFunction *function = nullptr;
    AlignedBytes arena;
  };

  static llvm::Expected<LoadedStages> load(llvm::StringRef path);

  Connections connections;
  std::vector<std::unique_ptr<Library>> libraries;
  std::vector<CrimpStage> stages;
};

} // namespace crimp::pipeline

#endif // CRIMP_LIB_PIPELINE_LOADSTAGES_H
