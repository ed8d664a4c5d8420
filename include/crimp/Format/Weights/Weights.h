//===- Weights.h - The weights file of compiled code ------------*- C++ -*-===//
//
// A .ptd whose keys hold the constants, a manifest and checksums.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_FORMAT_WEIGHTS_WEIGHTS_H
#define CRIMP_FORMAT_WEIGHTS_WEIGHTS_H

#include "crimp/Format/NamedData/NamedData.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Location.h"

namespace crimp {

/// An element type as DLPack and `CrimpPort` give it.
struct TypeCode {
  uint8_t code = 0;
  uint8_t bits = 0;

  /// Nothing unless `type` has a code and fills whole bytes, as a bool does.
  static std::optional<TypeCode> get(mlir::Type type);
  /// Null if there is none. Signed integers come back signless.
  mlir::Type getType(mlir::MLIRContext *context) const;
};

/// Constants, and the functions that need them.
struct Weights {
  struct Constant {
    /// Unique among the constants.
    std::string name;
    mlir::RankedTensorType type;
    /// The elements, or the stream if there is ancillary data.
    llvm::ArrayRef<uint8_t> data;
    llvm::ArrayRef<uint8_t> ancillary;
  };
  struct Function {
    std::string name;
    /// Indices into `constants`.
    std::vector<uint32_t> constants;
  };

  std::vector<Constant> constants;
  std::vector<Function> functions;

  /// What `CrimpFunctionInfo::fingerprint` must be for `function`.
  uint32_t getFingerprint(const Function &function) const;
};

/// The image refers to the constants' bytes and to the context, and stores
/// equal bytes once.
mlir::FailureOr<Image> exportWeights(const Weights &weights,
                                     mlir::Location loc);

/// Whether `data` has a manifest, and so claims to be a weights file.
bool hasManifest(const DataFile &data);

/// Checks every checksum. The result refers to the entries' bytes, and has its
/// constants and functions in the order of their names.
llvm::Expected<Weights> readWeights(const DataFile &data,
                                    mlir::MLIRContext *context);

} // namespace crimp

#endif // CRIMP_FORMAT_WEIGHTS_WEIGHTS_H
