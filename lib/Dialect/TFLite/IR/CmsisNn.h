//===- CmsisNn.h - TFLM with CMSIS-NN on a 32-bit core ----------*- C++ -*-===//
//
// Follows TFLM 90b983c and CMSIS-NN 4ab83cc. Times are instructions.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_CMSISNN_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_CMSISNN_H

#include "TflmCores.h"
#include "TflmPlatform.h"

namespace crimp::tfl {

class CmsisNnPlatform : public TflmPlatform {
public:
  explicit CmsisNnPlatform(const Core &core);

  const Core &getCore() const { return core; }

  // In CmsisNnArena.cpp.
  int64_t getFullRecordBytes(mlir::Value tensor) const override;
  int64_t getBorrowedBytes(mlir::Operation *op) const override;
  PermanentArena addUp(const Inventory &inventory) const override;
  int64_t getPlanningBytes(const PlannerLoad &load) const override;

  // In CmsisNnMemory.cpp.
  KernelMemory getMemory(const KernelCall &call) const override;
  KernelMemory getMemory(llvm::ArrayRef<Decoding> results) const override;
  KernelMemory getConcatenationMemory() const override;

  // In CmsisNnTime.cpp.
  double getTime(const KernelCall &call) const override;
  double getDecodeSurcharge(const Decoding &result,
                            double perElement) const override;
  double getJoiningTime(Tensor whole, int64_t pieces,
                        int64_t joins) const override;

  // In CmsisNnCode.cpp.
  std::optional<int64_t> getCodeBytes(mlir::ModuleOp module) const override;

private:
  const Core &core;
  bool hasHelium;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_CMSISNN_H
