//===- Converter.h - TOSA on its way to layers ------------------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_TOSATOLAYER_CONVERTER_H
#define CRIMP_LIB_CONVERSION_TOSATOLAYER_CONVERTER_H

#include "ByteFunctions.h"

#include "crimp/Dialect/Layer/Internal/Builder.h"

namespace crimp::layer {

/// Each op is lowered by itself where a layer can do that, and also together
/// with the ops before it where it ends a pattern. What is then unused is
/// erased.
class TosaConverter : public LayerBuilder {
public:
  using LayerBuilder::LayerBuilder;

  void bind(mlir::Value tosa, mlir::Value layer) { values[tosa] = layer; }
  /// What stands for `tensor`, which has been converted.
  mlir::Value read(mlir::Value tensor);
  /// If no layer computes `op`, its result is a cast with a `kCauseAttr`.
  void convert(mlir::Operation *op);

  static constexpr llvm::StringLiteral kSubjectAttr = "subject";
  static constexpr llvm::StringLiteral kCauseAttr = "cause";

private:
  /// These return null if they cannot, and may first say why.
  mlir::Value refuse(llvm::StringRef why) {
    cause = why;
    return nullptr;
  }
  mlir::Value lower(mlir::Operation *op);
  bool foldMovement(mlir::Operation *op);

  // Movement.cpp
  /// Nothing unless `op` only picks elements of its first operand.
  static std::optional<Walk> getWalk(mlir::Operation *op);
  mlir::Value lowerPad(mlir::tosa::PadOp op);
  mlir::Value lowerGather(mlir::tosa::GatherOp op);
  mlir::Value lowerResize(mlir::tosa::ResizeOp op);

  // Windows.cpp
  /// `rescale` is null for floats.
  mlir::Value lowerWeighted(mlir::Operation *op, mlir::tosa::RescaleOp rescale);
  mlir::Value lowerMatmul(mlir::tosa::MatMulOp op,
                          mlir::tosa::RescaleOp rescale);
  struct Convolution;
  mlir::Value createConvolution(const Convolution &conv,
                                mlir::tosa::RescaleOp rescale);
  mlir::Value lowerPool(mlir::Operation *op);

  // Elementwise.cpp
  mlir::Value lowerElementwise(mlir::Operation *op);
  mlir::Value lowerCast(mlir::tosa::CastOp op);
  mlir::Value lowerReduction(mlir::Operation *op);

  // Rescales.cpp
  mlir::Value lowerRescale(mlir::tosa::RescaleOp op);
  mlir::Value lowerPair(mlir::Operation *op, mlir::tosa::RescaleOp rescale);
  mlir::Value lowerSum(mlir::tosa::RescaleOp rescale);
  mlir::Value lowerSoftmax(mlir::tosa::RescaleOp rescale);
  mlir::Value createLookup(const ByteFunction &function, mlir::Type type);
  /// One for each channel, or one for all. Nothing unless they round as layers
  /// do.
  std::optional<llvm::SmallVector<Scale>> getScales(mlir::tosa::RescaleOp op);

  llvm::DenseMap<mlir::Value, mlir::Value> values;
  Constants constants;
  ByteFunctions functions{constants};
  llvm::StringRef cause;
};

} // namespace crimp::layer

#endif // CRIMP_LIB_CONVERSION_TOSATOLAYER_CONVERTER_H
