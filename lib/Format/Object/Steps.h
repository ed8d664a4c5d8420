//===- Steps.h - The steps around code generation ---------------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_OBJECT_STEPS_H
#define CRIMP_LIB_FORMAT_OBJECT_STEPS_H

#include "crimp/Format/Object/Object.h"

namespace llvm {
class GlobalVariable;
class Module;
class Triple;
} // namespace llvm

namespace crimp {

/// Adds the `CrimpLibrary`, and hides everything else in `module`.
llvm::GlobalVariable *addLibraryTables(llvm::Module &module,
                                       const LibraryDescription &library);

llvm::Expected<std::string> linkSharedLibrary(llvm::StringRef object,
                                              const llvm::Triple &triple);

} // namespace crimp

#endif // CRIMP_LIB_FORMAT_OBJECT_STEPS_H
