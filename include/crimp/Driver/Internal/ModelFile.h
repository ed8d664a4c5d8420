//===- ModelFile.h - The bytes of a model, however it is kept ---*- C++ -*-===//

#ifndef CRIMP_DRIVER_INTERNAL_MODELFILE_H
#define CRIMP_DRIVER_INTERNAL_MODELFILE_H

#include "crimp/Driver/Formats.h"
#include "crimp/Format/CArray/Internal/CSource.h"
#include "llvm/Support/MemoryBuffer.h"

namespace crimp {

/// A text file, and the arrays in it.
struct SourceFile {
  /// Fails, without naming the file, if it is not text or is past a limit.
  static llvm::Expected<std::unique_ptr<SourceFile>>
  scan(llvm::MemoryBufferRef file);

  std::string path;
  /// Holds the text if the file is not in UTF-8.
  std::string decoded;
  CSource source;
};

struct ModelFile {
  /// Takes a model out of C source, and refuses by name the files that are
  /// often mistaken for one. Any other file is passed on as it is.
  static mlir::FailureOr<ModelFile> read(mlir::MLIRContext &context,
                                         llvm::StringRef path);
  /// The same for a file that is read already.
  static mlir::FailureOr<ModelFile>
  take(mlir::MLIRContext &context, std::unique_ptr<llvm::MemoryBuffer> file);

  /// Named after the file.
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  /// These are null unless the bytes come from C source.
  std::unique_ptr<llvm::MemoryBuffer> sourceBytes = nullptr;
  std::unique_ptr<SourceFile> sourceFile = nullptr;
  const CVariable *array = nullptr;
};

} // namespace crimp

#endif // CRIMP_DRIVER_INTERNAL_MODELFILE_H
