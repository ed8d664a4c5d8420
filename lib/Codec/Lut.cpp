//===- Lut.cpp - Fixed-width indices into value tables --------------------===//

#include "crimp/Codec/Lut.h"

#include "Writers.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <array>

using namespace crimp;
using llvm::ArrayRef;
using llvm::support::endian::read64be;
using llvm::support::endian::read64le;
using llvm::support::endian::write64be;

constexpr size_t kByteValues = 256;

namespace {
/// The elements that one table serves.
struct Run {
  Run(const ElementLayout &layout, size_t table, size_t tableCount)
      : count(layout.elementCount / tableCount),
        first(layout.channelAxis == 0 ? table * count : table),
        step(layout.channelAxis == 0 ? 1 : tableCount) {}

  size_t operator[](size_t i) const { return first + (i * step); }

  /// Calls `visit(position, byte)`. Loading a word at a time is faster.
  template <typename Visit>
  void forEachByte(const uint8_t *bytes, Visit visit) const {
    size_t i = 0;
    for (; step == 1 && i + 8 <= count; i += 8) {
      uint64_t word = read64le(bytes + first + i);
#pragma GCC unroll 8
      for (size_t k = 0; k < 8; ++k)
        visit(first + i + k, uint8_t(word >> (8 * k)));
    }
    for (; i < count; ++i)
      visit((*this)[i], bytes[(*this)[i]]);
  }

  size_t count;
  size_t first;
  size_t step;
};

/// Numbers values in the order that they come. LLVM's maps reserve two keys.
class Numbering {
public:
  /// Takes at most one value more than a table holds.
  unsigned get(uint64_t value) {
    size_t slot = (value * 0x9E3779B97F4A7C15) >> (64 - kBits);
    while (slots[slot] != 0 && values[slots[slot] - 1] != value)
      slot = (slot + 1) % slots.size();
    if (slots[slot] == 0) {
      values.push_back(value);
      slots[slot] = values.size();
    }
    return slots[slot] - 1;
  }

  ArrayRef<uint64_t> getValues() const { return values; }

private:
  static constexpr unsigned kBits = 10;
  /// A value's number plus one, or 0.
  std::array<uint16_t, size_t{1} << kBits> slots = {};
  llvm::SmallVector<uint64_t, kByteValues + 1> values;
};
} // namespace

/// A bit for each value that occurs.
static std::array<uint64_t, 4> markBytes(const uint8_t *bytes, Run run) {
  std::array<uint64_t, 4> masks = {};
  if (run.count < 64) {
    run.forEachByte(bytes, [&](size_t, uint8_t byte) {
      masks[byte / 64] |= uint64_t{1} << (byte % 64);
    });
    return masks;
  }
  // Plain stores do not wait on each other. The product then gathers the low
  // bits of eight bytes in its top byte.
  std::array<uint8_t, kByteValues> seen = {};
  run.forEachByte(bytes, [&](size_t, uint8_t byte) { seen[byte] = 1; });
#pragma GCC unroll 32
  for (size_t i = 0; i < kByteValues; i += 8)
    masks[i / 64] |= ((read64le(&seen[i]) * 0x0102040810204080) >> 56)
                     << (i % 64);
  return masks;
}

/// Appends the values of `run` in ascending order, or some more than `limit`.
static void appendDistinct(const TensorView &tensor, Run run, size_t limit,
                           std::vector<uint64_t> &values) {
  if (tensor.layout.elementSize == 1) {
    std::array<uint64_t, 4> masks = markBytes(tensor.bytes.data(), run);
    for (size_t word = 0; word < masks.size(); ++word)
      for (uint64_t mask = masks[word]; mask != 0; mask &= mask - 1)
        values.push_back((64 * word) + llvm::countr_zero(mask));
    return;
  }
  Numbering numbering;
  for (size_t i = 0; i < run.count; ++i)
    if (numbering.get(tensor[run[i]]) >= limit)
      break;
  llvm::append_range(values, numbering.getValues());
  std::sort(values.end() - ptrdiff_t(numbering.getValues().size()),
            values.end());
}

static void findIndices(const TensorView &tensor, Run run,
                        ArrayRef<uint64_t> table, uint8_t *indices) {
  if (tensor.layout.elementSize == 1) {
    std::array<uint8_t, kByteValues> indexOf = {};
    for (auto [index, value] : llvm::enumerate(table))
      indexOf[value] = index;
    return run.forEachByte(tensor.bytes.data(), [&](size_t i, uint8_t byte) {
      indices[i] = indexOf[byte];
    });
  }
  Numbering numbering;
  for (uint64_t value : table)
    numbering.get(value);
  for (size_t i = 0; i < run.count; ++i)
    indices[run[i]] = numbering.get(tensor[run[i]]);
}

/// Packs `indices`, which come in whole groups of eight, into `size` bytes.
static std::vector<uint8_t> pack(ArrayRef<uint8_t> indices, unsigned width,
                                 size_t size) {
  std::vector<uint8_t> stream(size + 8);
  uint8_t *next = stream.data();
  for (size_t i = 0; i < indices.size(); i += 8, next += width) {
    // Each step closes the gaps between neighbouring fields.
    uint64_t bits = read64be(indices.data() + i);
    auto join = [&](uint64_t low, unsigned count) {
      bits = (bits & low) | ((bits & ~low) >> (count * (8 - width)));
    };
    join(0x00FF00FF00FF00FF, 1);
    join(0x0000FFFF0000FFFF, 2);
    join(0x00000000FFFFFFFF, 4);
    write64be(next, bits << (8 * (8 - width)));
  }
  stream.resize(size);
  return stream;
}

llvm::Expected<LutCode> LutCode::build(const TensorView &tensor,
                                       bool perChannel, unsigned maxWidth) {
  // The stride between tables is stored in a byte.
  const size_t maxValues =
      size_t{1} << std::min(maxWidth, perChannel ? kMaxWidth : kByteWidth);
  size_t tableCount = perChannel ? tensor.layout.channelCount : 1;
  LutCode code(tensor);
  code.starts.reserve(tableCount + 1);
  code.values.reserve(std::min(16 * tableCount, tensor.layout.elementCount));
  for (size_t table = 0; table < tableCount; ++table) {
    appendDistinct(tensor, Run(tensor.layout, table, tableCount), maxValues,
                   code.values);
    code.starts.push_back(code.values.size());
    code.valueCount = std::max(code.valueCount, code.getTable(table).size());
    if (code.valueCount > maxValues)
      return llvm::createStringError("%s has more than %zu distinct values",
                                     tableCount > 1 ? "a channel" : "it",
                                     maxValues);
  }
  return code;
}

unsigned LutCode::getMinWidth() const {
  return valueCount <= 2 ? 1 : llvm::Log2_64_Ceil(valueCount);
}

EncodedSize LutCode::getSize(unsigned width) const {
  return {llvm::divideCeil(tensor.layout.elementCount * width, 8),
          sizeof(runtime::AncillaryHeader) +
              (getTableCount() * valueCount * tensor.layout.elementSize)};
}

Encoded LutCode::encode(unsigned width) const {
  assert(width >= getMinWidth() && width <= kByteWidth);
  const ElementLayout &layout = tensor.layout;

  // The kernel takes its channels from the tensor's quantization and ignores
  // the axis in the header, so only a zero stride makes channels share a table.
  bool oneTable = getTableCount() == 1;
  runtime::AncillaryHeader header;
  header.type = runtime::DecodeType::Lut;
  unsigned axis = oneTable ? runtime::kLutNoAxis : layout.channelAxis;
  header.parameters = (axis << runtime::kLutAxisShift) | width;
  header.stride = oneTable && layout.channelCount > 1 ? 0 : valueCount;

  EncodedSize size = getSize(width);
  std::vector<uint8_t> ancillary = startAncillary(header);
  ancillary.resize(size.ancillary);
  std::vector<uint8_t> indices(llvm::alignTo(layout.elementCount, 8));
  for (size_t index = 0; index < getTableCount(); ++index) {
    ArrayRef<uint64_t> table = getTable(index);
    uint8_t *next = ancillary.data() + sizeof(header) +
                    (index * valueCount * layout.elementSize);
    for (uint64_t value : table)
      for (size_t byte = 0; byte < layout.elementSize; ++byte)
        *next++ = uint8_t(value >> (8 * byte));
    findIndices(tensor, Run(layout, index, getTableCount()), table,
                indices.data());
  }
  return {pack(indices, width, size.stream), std::move(ancillary)};
}

/// Gives `Use` the tables of `tensor`, if indices of the given width reach
/// them.
template <auto Use, typename Result>
static llvm::Expected<Result> withTables(const TensorView &tensor,
                                         CodecOptions options) {
  llvm::Expected<LutCode> code = LutCode::build(
      tensor, options.perChannel, std::max(options.width, LutCode::kMaxWidth));
  if (!code)
    return code.takeError();
  if (options.width < code->getMinWidth())
    return llvm::createStringError("it needs %u-bit indices",
                                   code->getMinWidth());
  return (*code.*Use)(options.width);
}

constexpr CodecInfo crimp::kLutCodec = [] {
  CodecInfo codec;
  codec.measure = withTables<&LutCode::getSize, EncodedSize>;
  codec.encode = withTables<&LutCode::encode, Encoded>;
  codec.choice = CodecInfo::Choice::IndexWidth;
  codec.needs = CodecInfo::Needs::Channels;
  codec.pace = CodecInfo::Pace::LookUp;
  codec.minWidth = 1;
  codec.maxWidth = LutCode::kByteWidth;
  return codec;
}();
