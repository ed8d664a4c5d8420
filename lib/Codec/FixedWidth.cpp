//===- FixedWidth.cpp - Rows that are multiplied while packed -------------===//
//
// Each row has a base, a width and a short list of exceptions. A dense layer
// uses each weight once, so it cannot afford to decode: its kernel multiplies
// the fields as they are. docs/formats.md has the bytes.
//
//===----------------------------------------------------------------------===//

#include "Writers.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Runtime/FloatFormat.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <numeric>

using namespace crimp;
using llvm::ArrayRef;

constexpr size_t kBlockWeights = 32;
constexpr unsigned kLaneBits = 16;
constexpr unsigned kLeastWidth = 2;
constexpr size_t kMostSkip = 255;
constexpr size_t kMostExceptions = 255;
/// An exception takes two bytes, and time that is worth about one more.
constexpr size_t kExceptionCost = 3;

namespace {
struct Row {
  int base = -128;
  unsigned width = 8;
  /// Pairs of the distance from the last one, and the bits above the field.
  std::vector<uint8_t> exceptions;
};

/// Where one bit of a field lies in its block.
struct BitPlace {
  size_t byte;
  unsigned bit;
};
} // namespace

static size_t getRowBytes(size_t weights, unsigned width) {
  return llvm::divideCeil(weights, kBlockWeights) * 4 * width;
}

/// Each 32-bit word has two lanes, which hold weights that are two apart. A
/// field that crosses into the next word leaves its low bits there.
static BitPlace locate(size_t weight, unsigned bit, unsigned width) {
  size_t inBlock = weight % kBlockWeights;
  size_t lane = (inBlock / 2) % 2;
  size_t start = ((inBlock / 4 * 2) + (inBlock % 2)) * width;
  size_t room = kLaneBits - (start % kLaneBits);
  size_t position = start + (room < width ? (bit + room) % width : bit);
  size_t word = (weight / kBlockWeights * width) + (position / kLaneBits);
  return {(4 * word) + (2 * lane) + (position % kLaneBits / 8),
          unsigned(position % 8)};
}

static std::vector<uint8_t> listExceptions(ArrayRef<uint8_t> weights, int base,
                                           unsigned width) {
  std::vector<uint8_t> exceptions;
  size_t last = 0;
  for (auto [index, weight] : llvm::enumerate(weights)) {
    int above = (int8_t(weight) - base) >> width;
    if (above == 0)
      continue;
    for (; index - last > kMostSkip; last += kMostSkip)
      exceptions.insert(exceptions.end(), {kMostSkip, 0});
    exceptions.insert(exceptions.end(),
                      {uint8_t(index - last), uint8_t(above)});
    last = index;
  }
  return exceptions;
}

/// Slides a window of each width over the row's values.
static Row chooseRow(ArrayRef<uint8_t> weights) {
  std::array<size_t, 257> below = {};
  for (uint8_t weight : weights)
    ++below[int8_t(weight) + 129];
  std::partial_sum(below.begin(), below.end(), below.begin());

  Row best;
  size_t least = getRowBytes(weights.size(), best.width);
  for (unsigned width = 7; width >= kLeastWidth; --width) {
    const int span = 1 << width;
    int start = 0;
    for (int other = 1; other + span <= 256; ++other)
      if (below[other + span] - below[other] >
          below[start + span] - below[start])
        start = other;
    if (weights.size() - (below[start + span] - below[start]) > kMostExceptions)
      break;
    Row row{start - 128, width, listExceptions(weights, start - 128, width)};
    size_t count = row.exceptions.size() / 2;
    size_t cost = getRowBytes(weights.size(), width) + (kExceptionCost * count);
    if (count <= kMostExceptions && cost < least)
      std::tie(least, best) = std::pair(cost, std::move(row));
  }
  return best;
}

/// Without `fillsStream`, the stream has only its size.
static llvm::Expected<Encoded> encodeRows(const TensorView &tensor,
                                          bool fillsStream) {
  if (tensor.layout.channelAxis != 0)
    return llvm::createStringError("its channels are not rows");
  runtime::AncillaryHeader header;
  header.type = llvm::find_if(listCodecs(), [](const ListedCodec &codec) {
                  return &codec.info == &kFixedWidthCodec;
                })->number;
  header.signature = runtime::floats::kSignature;
  Encoded encoded{{}, startAncillary(header)};
  const size_t length = tensor.layout.elementCount / tensor.layout.channelCount;
  for (size_t first = 0; first < tensor.layout.elementCount; first += length) {
    ArrayRef<uint8_t> weights = tensor.bytes.slice(first, length);
    Row row = chooseRow(weights);
    llvm::append_values(encoded.ancillary, uint8_t(row.base),
                        uint8_t(row.width), uint8_t(row.exceptions.size() / 2));
    llvm::append_range(encoded.ancillary, row.exceptions);

    const size_t start = encoded.stream.size();
    encoded.stream.resize(start + getRowBytes(length, row.width));
    for (size_t index = 0; fillsStream && index < length; ++index) {
      auto field = unsigned(int8_t(weights[index]) - row.base);
      for (unsigned bit = 0; bit < row.width; ++bit) {
        BitPlace place = locate(index, bit, row.width);
        encoded.stream[start + place.byte] |= ((field >> bit) & 1) << place.bit;
      }
    }
  }
  return encoded;
}

static runtime::DecodeStatus checkHeader(ArrayRef<uint8_t> ancillary) {
  runtime::AncillaryHeader header;
  if (ancillary.size() < sizeof(header))
    return runtime::DecodeStatus::BadHeader;
  std::memcpy(&header, ancillary.data(), sizeof(header));
  if (header.version != 1 || header.codecVersion != 1)
    return runtime::DecodeStatus::BadHeader;
  // TFLM lets anyone define a codec with this number.
  return header.signature == runtime::floats::kSignature
             ? runtime::DecodeStatus::Ok
             : runtime::DecodeStatus::UnknownCodec;
}

static llvm::Expected<std::vector<uint8_t>>
decodeRows(ArrayRef<uint8_t> stream, ArrayRef<uint8_t> ancillary,
           const ElementLayout &layout) {
  auto refuse = [](runtime::DecodeStatus status) {
    return llvm::createStringError(runtime::describe(status));
  };
  if (runtime::DecodeStatus status = checkHeader(ancillary);
      status != runtime::DecodeStatus::Ok)
    return refuse(status);
  if (layout.elementSize != 1 || layout.channelAxis != 0 ||
      layout.channelCount == 0 ||
      layout.elementCount % layout.channelCount != 0)
    return refuse(runtime::DecodeStatus::BadLayout);
  ArrayRef<uint8_t> rows =
      ancillary.drop_front(sizeof(runtime::AncillaryHeader));
  const size_t length = layout.elementCount / layout.channelCount;

  std::vector<uint8_t> weights;
  while (weights.size() < layout.elementCount) {
    if (rows.size() < 3 || rows.size() < 3 + (2 * size_t(rows[2])))
      return refuse(runtime::DecodeStatus::TableTooShort);
    const unsigned width = rows[1];
    if (width < kLeastWidth || width > 8)
      return refuse(runtime::DecodeStatus::BadHeader);
    if (stream.size() < getRowBytes(length, width))
      return refuse(runtime::DecodeStatus::StreamTooShort);

    const size_t start = weights.size();
    weights.resize(start + length, rows[0]);
    for (size_t index = 0; index < length; ++index) {
      for (unsigned bit = 0; bit < width; ++bit) {
        BitPlace place = locate(index, bit, width);
        weights[start + index] += ((stream[place.byte] >> place.bit) & 1)
                                  << bit;
      }
    }
    stream = stream.drop_front(getRowBytes(length, width));

    size_t index = 0;
    size_t count = rows[2];
    for (rows = rows.drop_front(3); count != 0;
         --count, rows = rows.drop_front(2)) {
      index += rows[0];
      if (index >= length)
        return refuse(runtime::DecodeStatus::BadStream);
      weights[start + index] += rows[1] << width;
    }
  }
  return weights;
}

constexpr CodecInfo crimp::kFixedWidthCodec = [] {
  CodecInfo codec;
  codec.whyNotFor = [](ElementKind element) {
    return element.family == ElementKind::Integer && element.bits == 8
               ? nullptr
               : "the fixed-width codec takes only 8-bit integers";
  };
  codec.measure = [](const TensorView &tensor,
                     CodecOptions) -> llvm::Expected<EncodedSize> {
    llvm::Expected<Encoded> encoded = encodeRows(tensor, /*fillsStream=*/false);
    if (!encoded)
      return encoded.takeError();
    return EncodedSize{encoded->stream.size(), encoded->ancillary.size()};
  };
  codec.encode = [](const TensorView &tensor, CodecOptions) {
    return encodeRows(tensor, /*fillsStream=*/true);
  };
  codec.decode = decodeRows;
  codec.needs = CodecInfo::Needs::Channels;
  codec.pace = CodecInfo::Pace::LookUp;
  codec.storesElements = true;
  return codec;
}();
