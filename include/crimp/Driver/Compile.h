//===- Compile.h - From TOSA to running code --------------------*- C++ -*-===//
//
// Apart from the other commands, since it links LLVM's code generators.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_DRIVER_COMPILE_H
#define CRIMP_DRIVER_COMPILE_H

#include "crimp/Format/Object/Object.h"
#include "crimp/Report/Summary.h"

namespace crimp {

struct CompileOptions {
  std::string input;
  std::string output;
  /// Empty to link the weights in.
  std::string weights;
  std::string header;
  /// What the library's C names start with; empty for the output's stem.
  std::string name;
  /// Empty for all that the runtime has.
  std::vector<std::string> codecs;
  /// For a dynamic first axis; 0 for none.
  int64_t batch = 0;
  /// Empty for all the public ones.
  std::string function;
  /// If it is not 0, the output is a folder for a pipeline of so many shared
  /// libraries, or the name that they are numbered after.
  unsigned stages = 0;
  CodeOptions code;
  /// Clamps floats that quantizing would wrap around, in place of a warning.
  bool saturateQuantize = false;
};

/// Errors are diagnostics. If it fails, it has changed no file.
mlir::FailureOr<CompileSummary> compile(mlir::MLIRContext &context,
                                        const CompileOptions &options);

} // namespace crimp

#endif // CRIMP_DRIVER_COMPILE_H
