//===- Precision.h - Float weights in fewer bits ----------------*- C++ -*-===//

#ifndef CRIMP_CODEC_PRECISION_H
#define CRIMP_CODEC_PRECISION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <vector>

namespace crimp {

/// From the widest to the narrowest.
enum class Precision : uint8_t { Fp32, Fp16, Int8, Int4 };

llvm::StringRef stringifyPrecision(Precision precision);

/// A matrix of fp32, row by row. Its bytes need not be aligned.
struct FloatRows {
  llvm::ArrayRef<uint8_t> bytes;
  int64_t columns = 1;
  /// The positions in a convolution's window. A row has all channels of each.
  int64_t taps = 1;

  int64_t size() const { return int64_t(bytes.size() / sizeof(float)); }
  int64_t countRows() const { return size() / columns; }
};

/// The values that a kernel can take for its weights.
struct Grid {
  Precision precision = Precision::Fp16;
  /// How many columns share a scale. It divides the row; 0 is the whole row.
  int64_t group = 0;
  bool hasBf16Scales = false;

  /// Of the weights and their scales.
  int64_t getBytes(FloatRows weights) const;
};

/// The inputs that the rows of a layer were multiplied with.
struct InputProducts {
  explicit InputProducts(FloatRows inputs);

  /// The mean of x x^T, as a square matrix.
  std::vector<float> means;
};

struct Narrowed {
  Grid grid;
  /// A half float for each weight, or else a signed byte for each.
  std::vector<uint8_t> values;
  /// For each group, row by row. All are positive.
  std::vector<float> scales;
  /// The square of the relative error: in the layer's results if its inputs
  /// are known, else in its weights. Infinite if the weights do not fit.
  double error = 0;

  /// Two levels to a byte, each plus `offset`.
  std::vector<uint8_t> packNibbles(int offset, bool firstIsHigh) const;
  std::vector<uint8_t> getScaleBytes() const;
};

/// In 4 bits, each group gets the scale with the least error, and with `inputs`
/// the error of each weight is made up for in those after it.
Narrowed narrow(FloatRows weights, Grid grid, const InputProducts *inputs);

} // namespace crimp

#endif // CRIMP_CODEC_PRECISION_H
