//===- Huffman.h - Prefix codes with multi-level tables ---------*- C++ -*-===//

#ifndef CRIMP_CODEC_HUFFMAN_H
#define CRIMP_CODEC_HUFFMAN_H

#include "crimp/Codec/Codec.h"

#include <optional>

namespace crimp {

/// How often each value occurs, for elements of one or two bytes.
class Histogram {
public:
  struct Bin {
    uint16_t symbol;
    uint64_t count;
  };

  explicit Histogram(size_t elementSize = 1) : elementSize(elementSize) {}
  explicit Histogram(const TensorView &tensor);

  Histogram &operator+=(const Histogram &other);

  /// The values that occur, in ascending order.
  llvm::ArrayRef<Bin> getBins() const { return bins; }
  size_t getElementSize() const { return elementSize; }
  uint64_t getTotal() const;
  /// The order-0 bound on the size of the whole stream.
  double getEntropyBits() const;

private:
  size_t elementSize;
  std::vector<Bin> bins;
};

/// A prefix code and the tables that decode it. One code can serve any number
/// of tensors whose values it covers.
class HuffmanCode {
public:
  /// A leaf entry counts its bits in four bits.
  static constexpr unsigned kMaxWidth = 15;

  /// Builds the code that makes stream and tables smallest together. A wider
  /// root table takes more bytes and fewer look-ups: it gets `minRootWidth`
  /// bits or more, unless fewer hold the longest word.
  explicit HuffmanCode(const Histogram &histogram, unsigned minRootWidth = 0);

  /// The code bits that `histogram` takes; nothing if a value has no code.
  std::optional<uint64_t> countBits(const Histogram &histogram) const;

  size_t getAncillarySize() const;
  std::vector<uint8_t> encodeAncillary() const;

  /// The exact size of a stream, with the padding for the decoder's
  /// look-ahead. `bits` comes from `countBits`.
  size_t getStreamSize(const TensorView &tensor, uint64_t bits) const;
  std::vector<uint8_t> encodeStream(const TensorView &tensor) const;

private:
  struct Word {
    uint64_t bits = 0;
    uint16_t symbol = 0;
    uint8_t length = 0;
    /// The bits that the decoder has looked at when it finds this word.
    uint8_t reach = 0;
  };
  const Word *find(uint16_t symbol) const;

  size_t elementSize;
  unsigned rootWidth = 1;
  /// In ascending order of symbol.
  std::vector<Word> words;
  std::vector<uint32_t> entries;

  friend class HuffmanTableWriter;
};

/// Estimates, without decoding, how many links from table to table a decoder
/// follows.
class LinkEstimate {
public:
  LinkEstimate() = default;
  /// Takes the ancillary data of a Huffman decode, which may be damaged.
  explicit LinkEstimate(llvm::ArrayRef<uint8_t> ancillary);

  double count(size_t streamSize, size_t elementCount) const;

private:
  /// For each bit of a word but its first. A value that makes up most of a
  /// tensor has a one-bit word, so its share does not distort this rate.
  double linksPerBit = 0;
};

} // namespace crimp

#endif // CRIMP_CODEC_HUFFMAN_H
