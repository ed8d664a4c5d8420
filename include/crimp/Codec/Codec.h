//===- Codec.h - What every encoder takes and gives -------------*- C++ -*-===//

#ifndef CRIMP_CODEC_CODEC_H
#define CRIMP_CODEC_CODEC_H

#include "crimp/Runtime/Decode.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <cstring>
#include <vector>

namespace crimp {

/// The element layout of a tensor, with its zero points owned.
struct ElementLayout {
  size_t elementCount = 0;
  size_t elementSize = 1;
  size_t channelCount = 1;
  unsigned channelAxis = 0;
  /// One per channel, or none if all are zero.
  std::vector<int8_t> zeroPoints;

  runtime::TensorLayout forRuntime() const {
    return {elementCount, elementSize, channelCount, channelAxis != 0,
            zeroPoints.empty() ? nullptr : zeroPoints.data()};
  }
};

/// A tensor to encode. Elements are bit patterns, so floats survive exactly.
struct TensorView {
  llvm::ArrayRef<uint8_t> bytes;
  ElementLayout layout;

  uint64_t operator[](size_t index) const {
    switch (layout.elementSize) {
    case 1:
      return bytes[index];
    case 2:
      return load<uint16_t>(index);
    case 4:
      return load<uint32_t>(index);
    default:
      return load<uint64_t>(index);
    }
  }

private:
  template <typename T>
  T load(size_t index) const {
    T value;
    std::memcpy(&value, bytes.data() + (index * sizeof(T)), sizeof(T));
    return value;
  }
};

struct EncodedSize {
  size_t stream = 0;
  size_t ancillary = 0;

  size_t total() const { return stream + ancillary; }
};

struct Encoded {
  std::vector<uint8_t> stream;
  std::vector<uint8_t> ancillary;
};

/// Decodes with the device's own decoders.
llvm::Expected<std::vector<uint8_t>> decode(llvm::ArrayRef<uint8_t> stream,
                                            llvm::ArrayRef<uint8_t> ancillary,
                                            const ElementLayout &layout);

} // namespace crimp

#endif // CRIMP_CODEC_CODEC_H
