//===- Lut.h - Fixed-width indices into value tables ------------*- C++ -*-===//

#ifndef CRIMP_CODEC_LUT_H
#define CRIMP_CODEC_LUT_H

#include "crimp/Codec/Codec.h"

namespace crimp {

/// The distinct values of a tensor, as one table or as one table per channel.
class LutCode {
public:
  /// TFLM's limit, and that of the format.
  static constexpr unsigned kMaxWidth = 7;
  static constexpr unsigned kByteWidth = 8;

  /// Fails if a table would need indices wider than `maxWidth`.
  static llvm::Expected<LutCode> build(const TensorView &tensor,
                                       bool perChannel,
                                       unsigned maxWidth = kMaxWidth);

  /// The narrowest index that reaches every value.
  unsigned getMinWidth() const;
  /// The length of the longest table.
  size_t getValueCount() const { return valueCount; }

  EncodedSize getSize(unsigned width) const;
  Encoded encode(unsigned width) const;

private:
  explicit LutCode(TensorView tensor) : tensor(std::move(tensor)) {}

  size_t getTableCount() const { return starts.size() - 1; }
  llvm::ArrayRef<uint64_t> getTable(size_t index) const {
    return {values.data() + starts[index], values.data() + starts[index + 1]};
  }

  TensorView tensor;
  /// The tables, end to end and each in ascending order.
  std::vector<uint64_t> values;
  std::vector<size_t> starts = {0};
  size_t valueCount = 0;
};

} // namespace crimp

#endif // CRIMP_CODEC_LUT_H
