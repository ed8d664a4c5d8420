//===- DataInputs.h - The data files on a command line ----------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_COMMANDS_DATAINPUTS_H
#define CRIMP_LIB_DRIVER_COMMANDS_DATAINPUTS_H

#include "Model/Model.h"

#include <list>

namespace crimp {

struct DataInput {
  const Model *file;
  DataFile data;
  /// The program that it follows on the command line, if any.
  const Model *follows = nullptr;
  /// The input program whose path differs only in its extension, if any.
  const Model *namesake = nullptr;
};

/// The files that --data names.
struct DataFiles {
  static mlir::FailureOr<DataFiles> read(const Model &program,
                                         llvm::ArrayRef<std::string> paths);

  std::list<Model> files;
  std::vector<DataInput> inputs;
};

/// Emits `error`, if there is one, as a fault of `file`.
mlir::LogicalResult emitIn(const Model &file, llvm::Error error);

bool haveSameStem(const Model &a, const Model &b);

/// The result refers to the entries of `data`.
et::KeyMap mapKeys(const DataFile &data);

/// The keys that `program` sees. Where files disagree on one, it takes the file
/// that is named after it or follows it. A key that is still in doubt is an
/// error if the program needs it or `needsAll` is set.
mlir::FailureOr<et::KeyMap> selectKeys(llvm::ArrayRef<DataInput> inputs,
                                       const Model &program, bool needsAll);

/// Moves what `program` needs of `inputs` into `copy`, a clone of its module,
/// and returns those keys.
mlir::FailureOr<et::KeyMap> foldInputs(llvm::ArrayRef<DataInput> inputs,
                                       const Model &program,
                                       mlir::ModuleOp copy, bool warnsOfUnused);

/// Reads a model. With `dataPaths` it must be a program, and the result holds
/// the data that it needs of them.
mlir::FailureOr<Model> readWithData(mlir::MLIRContext &context,
                                    llvm::StringRef path,
                                    llvm::ArrayRef<std::string> dataPaths);

struct ProgramAndData {
  Model program;
  Model data;
};

/// The data file that goes with the program at `path`.
std::string getDataPathFor(llvm::StringRef path);
/// Moves the weights of `whole` to a data file, and checks the two.
mlir::FailureOr<ProgramAndData> splitData(const Model &whole,
                                          llvm::StringRef path);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_COMMANDS_DATAINPUTS_H
