//===- Reorder.cpp - The same code for another order ----------------------===//

#include "crimp/Codec/Internal/Reorder.h"

#include "Writers.h"
#include "crimp/Codec/Huffman.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace crimp;

namespace {
/// Where a word stands in a stream.
struct BitRange {
  size_t begin = 0;
  size_t end = 0;
};
} // namespace

/// The word of each value, from where the stream first has it.
static std::vector<BitRange> findWords(ArrayRef<uint8_t> stream,
                                       ArrayRef<uint8_t> ancillary,
                                       const TensorView &tensor) {
  size_t size = tensor.layout.elementSize;
  std::vector<BitRange> words(size_t{1} << (8 * size));
  std::vector<bool> isKnown(words.size());
  std::vector<uint8_t> scratch(tensor.bytes.size());
  size_t total = tensor.layout.elementCount;
  runtime::Cursor cursor{total};
  auto findStartOf = [&](size_t element) {
    runtime::decodePart(
        {stream.data(), stream.size()}, {ancillary.data(), ancillary.size()},
        {element - (total - cursor.left), size}, cursor, scratch.data());
    return cursor.streamBits;
  };
  for (size_t i = 0; i < total; ++i) {
    if (isKnown[tensor[i]])
      continue;
    isKnown[tensor[i]] = true;
    words[tensor[i]] = {findStartOf(i), findStartOf(i + 1)};
  }
  return words;
}

static std::vector<uint8_t> reorderWords(ArrayRef<uint8_t> stream,
                                         ArrayRef<BitRange> words,
                                         const TensorView &tensor) {
  // The decoder looks ahead by as much as a table is wide.
  size_t bits = HuffmanCode::kMaxWidth + 1;
  for (size_t i = 0; i < tensor.layout.elementCount; ++i)
    bits += words[tensor[i]].end - words[tensor[i]].begin;
  BitWriter writer(4 * divideCeil(bits, 32));
  for (size_t i = 0; i < tensor.layout.elementCount; ++i) {
    for (auto [at, end] = words[tensor[i]]; at != end;) {
      auto count = unsigned(std::min(end - at, 8 - (at % 8)));
      writer.write(uint8_t(stream[at / 8] << (at % 8)) >> (8 - count), count);
      at += count;
    }
  }
  return std::move(writer).finish();
}

static Expected<Encoded> encodeUnchecked(ArrayRef<uint8_t> stream,
                                         ArrayRef<uint8_t> ancillary,
                                         const TensorView &original,
                                         const TensorView &reordered) {
  runtime::AncillaryHeader header;
  std::memcpy(&header, ancillary.data(), sizeof(header));
  const CodecInfo &codec = getCodecInfo(header.type);
  if (codec.sharesCodes())
    return Encoded{
        reorderWords(stream, findWords(stream, ancillary, original), reordered),
        ancillary.vec()};
  return codec.encode(
      reordered,
      {codec.indexesTables() ? runtime::getLutWidth(header.parameters) : 0});
}

Expected<Encoded> crimp::encodeAlike(ArrayRef<uint8_t> stream,
                                     ArrayRef<uint8_t> ancillary,
                                     const TensorView &original,
                                     const TensorView &reordered) {
  Expected<Encoded> encoded =
      encodeUnchecked(stream, ancillary, original, reordered);
  if (!encoded)
    return encoded;
  Expected<std::vector<uint8_t>> decoded =
      decode(encoded->stream, encoded->ancillary, reordered.layout);
  if (!decoded)
    return decoded.takeError();
  if (ArrayRef(*decoded) != reordered.bytes)
    return createStringError("its code does not hold in another order");
  return encoded;
}
