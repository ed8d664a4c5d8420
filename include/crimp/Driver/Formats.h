//===- Formats.h - The kinds of file that crimp knows -----------*- C++ -*-===//

#ifndef CRIMP_DRIVER_FORMATS_H
#define CRIMP_DRIVER_FORMATS_H

#include "crimp/Layout/Image.h"
#include "crimp/Target/FlatBuffer/FlatBuffer.h"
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

  static llvm::ArrayRef<Format> getAll();
  /// These give null if no format fits.
  static const Format *fromContents(llvm::StringRef bytes);
  static const Format *fromExtension(llvm::StringRef path);
};

} // namespace crimp

#endif // CRIMP_DRIVER_FORMATS_H
