//===- Model.h - A file together with its module ----------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_MODEL_MODEL_H
#define CRIMP_LIB_DRIVER_MODEL_MODEL_H

#include "crimp/Driver/Formats.h"
#include "crimp/Driver/Internal/ModelFile.h"
#include "crimp/Driver/Internal/PassRunner.h"
#include "crimp/Format/ExecuTorch/ExternalData.h"
#include "crimp/Layout/OutputFiles.h"
#include "llvm/Support/MemoryBuffer.h"

namespace crimp {

class ModelKind;

/// Opens the error when an output fails its check.
constexpr llvm::StringLiteral kResultDiffers =
    "internal error, nothing was written: the result differs from the input";

/// A file and the module that was imported from it. The module refers to the
/// file's bytes, and is never changed: passes run on a clone.
class Model {
public:
  static mlir::FailureOr<Model> read(mlir::MLIRContext &context,
                                     llvm::StringRef path);
  static mlir::FailureOr<Model> import(mlir::MLIRContext &context,
                                       ModelFile file);

  /// Reads `image` as if from `path`.
  static mlir::FailureOr<Model>
  reread(mlir::MLIRContext &context, const Image &image, llvm::StringRef path);
  /// Reads the file `temporary`, which is to become `path`.
  static mlir::FailureOr<Model> readBack(mlir::MLIRContext &context,
                                         llvm::StringRef temporary,
                                         llvm::StringRef path);
  /// Exports `changed` as this model would be to `path`, and reads the result
  /// back.
  mlir::FailureOr<Model> rebuild(mlir::ModuleOp changed,
                                 llvm::StringRef path) const;

  const Format &getFormat() const { return *format; }
  const ModelKind &getKind() const;
  const ModelFile &getFile() const { return file; }
  /// The file as a whole.
  mlir::Location getLoc() const;
  mlir::ModuleOp getModule() const { return *module; }
  llvm::StringRef getPath() const { return file.bytes->getBufferIdentifier(); }
  llvm::ArrayRef<uint8_t> getBytes() const;
  int64_t size() const { return int64_t(file.bytes->getBufferSize()); }
  llvm::ArrayRef<Extent> getExtents() const { return extents; }

  /// A copy of the module with plain constants and whole layers; null on error.
  mlir::OwningOpRef<mlir::ModuleOp> decompress() const;
  /// Checks that `other` computes the same. `context` opens the error if not.
  /// The keys are those of each program's data files.
  mlir::LogicalResult verifyAgainst(const Model &other,
                                    const llvm::Twine &context,
                                    const et::KeyMap &ownKeys = {},
                                    const et::KeyMap &otherKeys = {}) const;

private:
  mlir::OwningOpRef<mlir::ModuleOp>
  prepareToCompare(const Model &other, const et::KeyMap &keys) const;

  const Format *format = nullptr;
  ModelFile file;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<Extent> extents;
};

/// Emits `error`, whose message must name its file itself.
mlir::LogicalResult emitIfError(mlir::MLIRContext &context, llvm::Error error);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_MODEL_MODEL_H
