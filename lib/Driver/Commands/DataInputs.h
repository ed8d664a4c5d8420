//===- DataInputs.h - The data files on a command line ----------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_COMMANDS_DATAINPUTS_H
#define CRIMP_LIB_DRIVER_COMMANDS_DATAINPUTS_H

#include "Model/Model.h"

namespace crimp {

struct DataInput {
  const Model *file;
  DataFile data;
  /// The program that it follows on the command line, if any.
  const Model *follows = nullptr;
  /// The input program whose path differs only in its extension, if any.
  const Model *namesake = nullptr;
};

bool haveSameStem(const Model &a, const Model &b);

/// The keys that `program` sees. Where files disagree on one, it takes the file
/// that is named after it or follows it. A key that is still in doubt is an
/// error if the program needs it or `needsAll` is set.
mlir::FailureOr<et::KeyMap> selectKeys(llvm::ArrayRef<DataInput> inputs,
                                       const Model &program, bool needsAll);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_COMMANDS_DATAINPUTS_H
