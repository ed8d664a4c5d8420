//===- Float.cpp - Floats as byte planes, entropy-coded -------------------===//

#include "crimp/Codec/Float.h"

#include "PlaneCode.h"
#include "Writers.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Runtime/FloatFormat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <optional>

using namespace crimp;
using namespace crimp::runtime::floats;
using llvm::ArrayRef;

/// A coded plane decodes several times slower than a raw one, so it must save
/// at least one part in this many.
constexpr size_t kLeastGain = 32;

namespace {
struct Plane {
  PlaneKind kind = PlaneKind::Raw;
  /// What the plane adds to the ancillary data.
  std::vector<uint8_t> table;
  std::optional<PlaneCode> code;
};
using Planes = llvm::SmallVector<Plane, 0>;
} // namespace

template <typename T>
static void extractPlane(const uint8_t *elements, unsigned plane,
                         llvm::MutableArrayRef<uint8_t> bytes) {
  constexpr unsigned low = (8 * sizeof(T)) - 16;
  const unsigned shift = 8 * (sizeof(T) - 1 - plane);
  for (uint8_t &byte : bytes) {
    auto element =
        llvm::support::endian::readNext<T, llvm::endianness::little>(elements);
    T rotated = (T{rotateSignDown(element >> low)} << low) |
                (element & ((1U << low) - 1));
    byte = uint8_t(rotated >> shift);
  }
}

/// Calls `visit(plane, bytes)` on each plane of each block, in stream order.
template <typename Visit>
static void forEachPiece(const TensorView &tensor, Visit visit) {
  const size_t size = tensor.layout.elementSize;
  const size_t total = tensor.layout.elementCount;
  assert((size == 2 || size == 4) && "not the size of a float");
  auto extract = size == 2 ? extractPlane<uint16_t> : extractPlane<uint32_t>;
  std::vector<uint8_t> bytes;
  for (size_t start = 0; start < total; start += kBlockSize) {
    bytes.resize(std::min(kBlockSize, total - start));
    for (unsigned plane = 0; plane < size; ++plane) {
      extract(&tensor.bytes[start * size], plane, bytes);
      visit(plane, ArrayRef(bytes));
    }
  }
}

static ArrayRef<uint8_t> getLane(ArrayRef<uint8_t> bytes, size_t lane) {
  return bytes.slice(lane * getLaneLength(bytes.size(), 0),
                     getLaneLength(bytes.size(), lane));
}

static size_t getLaneSize(const PlaneCode &code, ArrayRef<uint8_t> lane) {
  size_t bits = 0;
  for (uint8_t value : lane)
    bits += code.lengths[value];
  return llvm::divideCeil(bits, 8);
}

static Plane choosePlane(const ByteCounts &counts, size_t total) {
  const auto *commonest = llvm::max_element(counts);
  if (*commonest == total)
    return {PlaneKind::Constant, {uint8_t(commonest - counts.begin())}, {}};

  PlaneCode code(counts);
  std::vector<uint8_t> table = code.encodeLengths();
  // Each lane has a size, and at worst a byte of padding.
  size_t lanes = kLaneCount * llvm::divideCeil(total, kBlockSize);
  size_t coded = table.size() + (code.countBits(counts) / 8) +
                 (lanes * (sizeof(LaneSize) + 1));
  if (coded >= total - (total / kLeastGain))
    return {};
  return {PlaneKind::Coded, std::move(table), code};
}

static Planes choosePlanes(const TensorView &tensor) {
  std::array<ByteCounts, kMaxPlanes> counts = {};
  forEachPiece(tensor, [&](unsigned plane, ArrayRef<uint8_t> bytes) {
    for (uint8_t value : bytes)
      ++counts[plane][value];
  });
  Planes planes;
  for (size_t plane = 0; plane < tensor.layout.elementSize; ++plane)
    planes.push_back(choosePlane(counts[plane], tensor.layout.elementCount));
  return planes;
}

static std::vector<uint8_t> encodeAncillary(ArrayRef<Plane> planes) {
  runtime::AncillaryHeader header;
  header.type = runtime::DecodeType::Float;
  header.stride = planes.size();
  header.signature = kSignature;
  for (auto [index, plane] : llvm::enumerate(planes))
    header.parameters |= packPlaneKind(plane.kind, index);
  std::vector<uint8_t> ancillary = startAncillary(header);
  for (const Plane &plane : planes)
    llvm::append_range(ancillary, plane.table);
  return ancillary;
}

static void appendLanes(std::vector<uint8_t> &stream, const PlaneCode &code,
                        ArrayRef<uint8_t> bytes) {
  std::array<size_t, kLaneCount> sizes;
  for (auto [lane, size] : llvm::enumerate(sizes)) {
    size = getLaneSize(code, getLane(bytes, lane));
    appendLittleEndian(stream, size, sizeof(LaneSize));
  }
  for (auto [lane, size] : llvm::enumerate(sizes)) {
    BitWriter writer(size);
    for (uint8_t value : getLane(bytes, lane))
      writer.write(code.words[value], code.lengths[value]);
    llvm::append_range(stream, std::move(writer).finish());
  }
}

EncodedSize crimp::getFloatSize(const TensorView &tensor) {
  Planes planes = choosePlanes(tensor);
  size_t stream = 0;
  forEachPiece(tensor, [&](unsigned index, ArrayRef<uint8_t> bytes) {
    const Plane &plane = planes[index];
    if (plane.code)
      for (size_t lane = 0; lane < kLaneCount; ++lane)
        stream +=
            sizeof(LaneSize) + getLaneSize(*plane.code, getLane(bytes, lane));
    else if (plane.kind == PlaneKind::Raw)
      stream += bytes.size();
  });
  return {stream, encodeAncillary(planes).size()};
}

Encoded crimp::encodeFloat(const TensorView &tensor) {
  Planes planes = choosePlanes(tensor);
  std::vector<uint8_t> stream;
  // No plane grows, and pages that stay untouched cost nothing.
  stream.reserve(tensor.bytes.size());
  forEachPiece(tensor, [&](unsigned index, ArrayRef<uint8_t> bytes) {
    const Plane &plane = planes[index];
    if (plane.code)
      appendLanes(stream, *plane.code, bytes);
    else if (plane.kind == PlaneKind::Raw)
      llvm::append_range(stream, bytes);
  });
  return {std::move(stream), encodeAncillary(planes)};
}

constexpr CodecInfo crimp::kFloatCodec = [] {
  CodecInfo codec;
  codec.whyNotFor = [](ElementKind element) {
    return element.family == ElementKind::Float &&
                   (element.bits == 16 || element.bits == 32)
               ? nullptr
               : "the float codec takes only f32, f16 and bf16";
  };
  codec.measure = [](const TensorView &tensor, CodecOptions) {
    return llvm::Expected<EncodedSize>(getFloatSize(tensor));
  };
  codec.encode = [](const TensorView &tensor, CodecOptions) {
    return llvm::Expected<Encoded>(encodeFloat(tensor));
  };
  return codec;
}();
