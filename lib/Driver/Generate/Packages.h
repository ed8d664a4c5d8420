//===- Packages.h - A folder in a build system's own layout -----*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_GENERATE_PACKAGES_H
#define CRIMP_LIB_DRIVER_GENERATE_PACKAGES_H

#include "mlir/Support/LLVM.h"

#include <map>
#include <vector>

namespace crimp {

/// By their paths within the folder.
using Texts = std::map<std::string, std::string>;

/// Where a package has the models and the kernels.
constexpr llvm::StringLiteral kPackageSources = "src";

struct Package {
  struct Contents {
    /// Of the package; an identifier.
    std::string name;
    /// The one that is being generated, which gets an example.
    std::string model;
    bool bindsWeights;
    /// The names of all files among its sources.
    std::vector<std::string> sources;
  };

  llvm::StringLiteral name;
  void (*describe)(const Contents &contents, Texts &texts);
};

llvm::ArrayRef<Package> listPackages();
/// Null if there is none.
const Package *findPackage(llvm::StringRef name);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_GENERATE_PACKAGES_H
