//===- ByteFunctions.h - Integers that follow from one byte -----*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_TOSATOLAYER_BYTEFUNCTIONS_H
#define CRIMP_LIB_CONVERSION_TOSATOLAYER_BYTEFUNCTIONS_H

#include "crimp/Dialect/Layer/Internal/Layer.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace crimp::layer {

/// The elements of a graph's constants, in whole bytes.
class Constants {
public:
  void set(mlir::Value tensor, std::vector<uint8_t> bytes) {
    known[tensor] = std::move(bytes);
  }
  /// Empty unless `tensor` is constant.
  llvm::ArrayRef<uint8_t> getBytes(mlir::Value tensor) const;
  llvm::SmallVector<int64_t> getIntegers(mlir::Value tensor) const;
  /// Nothing unless it is a constant of integers that are all the same.
  std::optional<int64_t> getSplat(mlir::Value tensor) const;

private:
  llvm::DenseMap<mlir::Value, std::vector<uint8_t>> known;
};

/// What TOSA makes of one element of each operand. Nothing if `op` is not an
/// element-wise one on integers, or if TOSA leaves the result open.
std::optional<int64_t> evaluate(mlir::Operation *op, llvm::ArrayRef<int64_t> in,
                                const Constants &constants);

struct ByteFunction {
  /// A tensor of bytes; or, in a softmax, of distances below a largest one.
  mlir::Value source;
  /// For each byte from -128 on, or each distance from 0 on.
  std::array<int64_t, 256> results;
};

class ByteFunctions {
public:
  explicit ByteFunctions(const Constants &constants) : constants(constants) {}

  /// A tensor of bytes is a function of itself.
  std::optional<ByteFunction> get(mlir::Value tensor) const;
  /// Finds and remembers what the result of `op` is a function of.
  std::optional<ByteFunction> follow(mlir::Operation *op);

private:
  std::optional<ByteFunction> findDistance(mlir::Operation *op) const;

  const Constants &constants;
  llvm::DenseMap<mlir::Value, ByteFunction> known;
};

} // namespace crimp::layer

#endif // CRIMP_LIB_CONVERSION_TOSATOLAYER_BYTEFUNCTIONS_H
