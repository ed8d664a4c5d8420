//===- Formats.h - The kinds of file that crimp knows -----------*- C++ -*-===//

#ifndef CRIMP_DRIVER_FORMATS_H
#define CRIMP_DRIVER_FORMATS_H

#include "crimp/Format/FlatBuffer/FlatBuffer.h"
#include "crimp/Layout/Image.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace crimp {

struct Format {
  enum Kind : uint8_t { TFLite, Program, Data, Tosa };

  /// Also the extension of its files.
  llvm::StringLiteral name;
  Kind kind;
  bool (*matches)(llvm::StringRef bytes);
  mlir::OwningOpRef<mlir::ModuleOp> (*importFile)(llvm::MemoryBufferRef,
                                                  mlir::MLIRContext *,
                                                  std::vector<Extent> *);
  mlir::FailureOr<Image> (*exportFile)(mlir::ModuleOp);

  /// How a data file lists the constants of each function.
  enum class Lists : uint8_t { None, Manifest, Own } lists = Lists::None;
  /// Whether its files open with bytes that no other format has.
  bool hasMagic = true;

  static llvm::ArrayRef<Format> getAll();
  /// These give null if no format fits.
  static const Format *fromContents(llvm::StringRef bytes);
  static const Format *fromExtension(llvm::StringRef path);
};

/// Whether a data format would export `module` as TOSA, by taking its weights.
bool isTosaModule(mlir::ModuleOp module);

/// TOSA with a function for each that a data module lists, which returns its
/// constants. One more returns those that none lists. Null after an error.
mlir::OwningOpRef<mlir::ModuleOp> convertDataToTosa(mlir::ModuleOp module);

} // namespace crimp

#endif // CRIMP_DRIVER_FORMATS_H
