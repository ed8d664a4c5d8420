//===- Ancillary.h - Byte layout of a decode's ancillary data ---*- C++ -*-===//
//
// The format of TensorFlow Lite Micro's DECODE operator, shared by the encoders
// and the decoders. docs/formats.md describes it in prose.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_RUNTIME_ANCILLARY_H
#define CRIMP_RUNTIME_ANCILLARY_H

#include <stdint.h>

namespace crimp::runtime {

enum class DecodeType : uint8_t {
#define CRIMP_CODEC(NAME, NUMBER, TEXT) NAME = (NUMBER),
#define CRIMP_HOST_CODEC(NAME, NUMBER, TEXT)
#include "crimp/Runtime/Codecs.def"
};

/// Opens every ancillary tensor. The codec's tables follow.
struct AncillaryHeader {
  DecodeType type = DecodeType::Lut;
  uint8_t version = 1;
  uint8_t reserved0[2] = {};
  uint8_t codecVersion = 1;
  uint8_t parameters = 0;
  /// LUT: the distance between two channels' tables, in elements. Float: the
  /// size of an element.
  uint8_t stride = 0;
  uint8_t reserved1 = 0;
  /// Marks a decode type as one of crimp's own.
  uint32_t signature = 0;
  uint8_t reserved2[4] = {};
};
static_assert(sizeof(AncillaryHeader) == 16);

/// LUT parameters: the index width, under the axis that the tables follow.
constexpr unsigned kLutWidthMask = 0x07;
constexpr unsigned kLutAxisShift = 4;
constexpr unsigned kLutNoAxis = 15;

/// TFLM stops at 7 bits. crimp marks a width of 8 with the bit above them.
constexpr unsigned getLutWidth(uint8_t parameters) {
  return (parameters & 0x0F) == 8 ? 8 : parameters & kLutWidthMask;
}

/// Huffman parameters: the entry size, under the root width minus one.
constexpr unsigned kHuffmanWideEntries = 0x01;
constexpr unsigned kHuffmanRootShift = 4;

/// From the top, a Huffman entry holds a leaf flag, a 4-bit count and a value.
template <typename Entry>
struct HuffmanEntry {
  static constexpr unsigned kValueBits = (8 * sizeof(Entry)) - 5;

  static constexpr Entry make(bool leaf, unsigned count, uint32_t value) {
    return Entry((((leaf ? 16U : 0U) | count) << kValueBits) | value);
  }
  static constexpr bool isLeaf(Entry entry) {
    return (entry >> (kValueBits + 4)) != 0;
  }
  static constexpr unsigned count(Entry entry) {
    return (entry >> kValueBits) & 15;
  }
  static constexpr uint32_t value(Entry entry) {
    return entry & ((uint32_t{1} << kValueBits) - 1);
  }
};

} // namespace crimp::runtime

#endif // CRIMP_RUNTIME_ANCILLARY_H
