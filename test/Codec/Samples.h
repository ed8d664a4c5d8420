//===- Samples.h - Seeded tensors for the codec tests -----------*- C++ -*-===//

#ifndef CRIMP_TEST_CODEC_SAMPLES_H
#define CRIMP_TEST_CODEC_SAMPLES_H

#include "crimp/Codec/Codec.h"
#include "llvm/ADT/STLExtras.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include <random>

namespace crimp::test {

using ByteVector = std::vector<uint8_t>;

inline std::vector<float> drawNormal(unsigned seed, size_t count) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  for (float &value : values)
    value = normal(random);
  return values;
}

/// A tensor that owns its bytes.
struct Sample {
  /// Keeps the low `elementSize` bytes of each value.
  Sample(const std::vector<int64_t> &values, size_t elementSize = 1) {
    layout.elementCount = values.size();
    layout.elementSize = elementSize;
    for (int64_t value : values)
      for (size_t i = 0; i < elementSize; ++i)
        bytes.push_back(uint8_t(value >> (8 * i)));
  }

  void setChannels(size_t count, bool last) {
    layout.channelCount = count;
    layout.channelAxis = last ? 3 : 0;
  }
  TensorView view() const { return {bytes, layout}; }

  ByteVector bytes;
  ElementLayout layout;
};

/// Uses none of the standard distributions, which differ between libraries.
class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  int64_t bits() { return int64_t(engine()); }
  size_t below(size_t limit) { return engine() % limit; }

  /// Values that differ from each other even in their low `elementSize` bytes.
  std::vector<int64_t> distinct(size_t count, size_t elementSize) {
    uint64_t step = engine() | 1;
    uint64_t value = engine();
    assert(elementSize > 2 || count <= size_t{1} << (8 * elementSize));
    std::vector<int64_t> values(count);
    for (int64_t &slot : values)
      slot = int64_t(value += step);
    return values;
  }

  /// Distinct values in random order, the i-th of them `counts[i]` times.
  std::vector<int64_t> withCounts(llvm::ArrayRef<size_t> counts,
                                  size_t elementSize) {
    std::vector<int64_t> symbols = distinct(counts.size(), elementSize);
    std::vector<int64_t> values;
    for (auto [symbol, count] : llvm::zip_equal(symbols, counts))
      values.insert(values.end(), count, symbol);
    llvm::shuffle(values.begin(), values.end(), engine);
    return values;
  }

  /// Bell-shaped like trained weights, at most `reach` away from `centre`.
  std::vector<int64_t> weights(size_t count, int reach, int centre = 0) {
    std::vector<int64_t> values(count, centre - reach);
    for (int64_t &value : values)
      value += int64_t(below(reach + 1) + below(reach + 1));
    return values;
  }

private:
  std::mt19937_64 engine;
};

/// Ancillary data, spelled out apart from the encoders' own header type.
inline ByteVector ancillary(uint8_t codec, uint8_t parameters, uint8_t stride,
                            const ByteVector &tables) {
  ByteVector bytes = {codec, 1, 0, 0, 1, parameters, stride};
  bytes.resize(16);
  llvm::append_range(bytes, tables);
  return bytes;
}

inline std::string getError(const Encoded &encoded, const Sample &sample) {
  return toString(
      decode(encoded.stream, encoded.ancillary, sample.layout).takeError());
}

/// Checks that `encoded` has the predicted size and decodes to `sample`, and
/// that no shorter stream would.
inline void expectExact(const Sample &sample, const Encoded &encoded,
                        EncodedSize predicted) {
  EXPECT_EQ(encoded.stream.size(), predicted.stream);
  EXPECT_EQ(encoded.ancillary.size(), predicted.ancillary);

  auto decoded = decode(encoded.stream, encoded.ancillary, sample.layout);
  ASSERT_TRUE(bool(decoded)) << toString(decoded.takeError());
  EXPECT_TRUE(*decoded == sample.bytes);

  ByteVector cut(encoded.stream.begin(), encoded.stream.end() - 1);
  EXPECT_EQ(getError({cut, encoded.ancillary}, sample),
            "the stream ends too early");
}

inline void expectNoPrefixDecodes(const Sample &sample,
                                  const Encoded &encoded) {
  const auto &[stream, tables] = encoded;
  // Copies, so that a sanitizer sees any read past the new end.
  for (auto end = stream.begin(); end != stream.end(); ++end)
    EXPECT_NE(getError({{stream.begin(), end}, tables}, sample), "");
  for (auto end = tables.begin(); end != tables.end(); ++end)
    EXPECT_NE(getError({stream, {tables.begin(), end}}, sample), "");
}

} // namespace crimp::test

#endif // CRIMP_TEST_CODEC_SAMPLES_H
