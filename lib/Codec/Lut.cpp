//===- Lut.cpp - Fixed-width indices into value tables --------------------===//

#include "crimp/Codec/Lut.h"

#include "Writers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <array>

using namespace crimp;

namespace {
/// Remembers recent look-ups, since a table holds few values and a tensor many.
class IndexCache {
public:
  /// Returns the index of `value` in a table, from `search()` on a miss.
  template <typename Search>
  unsigned find(size_t table, uint64_t value, Search search) {
    uint64_t hash = (value + (table << 8)) * 0x9E3779B97F4A7C15;
    Slot &slot = slots[hash >> (64 - kBits)];
    if (slot.table != table || slot.value != value)
      slot = {value, uint32_t(table), unsigned(search())};
    return slot.index;
  }

private:
  struct Slot {
    uint64_t value = 0;
    uint32_t table = ~0U;
    unsigned index = 0;
  };
  static constexpr unsigned kBits = 10;
  std::array<Slot, size_t{1} << kBits> slots;
};
} // namespace

template <typename Visit>
bool LutCode::forEachElement(Visit visit) const {
  runtime::ChannelCursor cursor(tensor.layout.forRuntime());
  bool oneTable = tables.size() == 1;
  for (size_t i = 0; i < tensor.layout.elementCount; ++i, cursor.advance())
    if (!visit(oneTable ? 0 : cursor.channel(), tensor[i]))
      return false;
  return true;
}

llvm::Expected<LutCode> LutCode::build(const TensorView &tensor,
                                       bool perChannel, unsigned maxWidth) {
  // The stride between tables is stored in a byte.
  const size_t maxValues =
      size_t{1} << std::min(maxWidth, perChannel ? kMaxWidth : kByteWidth);
  LutCode code(tensor);
  code.tables.resize(perChannel ? tensor.layout.channelCount : 1);

  IndexCache seen;
  bool fits = code.forEachElement([&](size_t index, uint64_t value) {
    seen.find(index, value, [&] {
      std::vector<uint64_t> &table = code.tables[index];
      auto position = llvm::lower_bound(table, value);
      if (position == table.end() || *position != value)
        table.insert(position, value);
      code.valueCount = std::max(code.valueCount, table.size());
      return 0;
    });
    return code.valueCount <= maxValues;
  });
  if (!fits)
    return llvm::createStringError("%s has more than %zu distinct values",
                                   code.tables.size() > 1 ? "a channel" : "it",
                                   maxValues);
  return code;
}

unsigned LutCode::getMinWidth() const {
  return valueCount <= 2 ? 1 : llvm::Log2_64_Ceil(valueCount);
}

EncodedSize LutCode::getSize(unsigned width) const {
  return {llvm::divideCeil(tensor.layout.elementCount * width, 8),
          sizeof(runtime::AncillaryHeader) +
              (tables.size() * valueCount * tensor.layout.elementSize)};
}

Encoded LutCode::encode(unsigned width) const {
  assert(width >= getMinWidth() && width <= kByteWidth);
  const ElementLayout &layout = tensor.layout;

  // The kernel takes its channels from the tensor's quantization and ignores
  // the axis in the header, so only a zero stride makes channels share a table.
  bool oneTable = tables.size() == 1;
  runtime::AncillaryHeader header;
  header.type = runtime::DecodeType::Lut;
  unsigned axis = oneTable ? runtime::kLutNoAxis : layout.channelAxis;
  header.parameters = (axis << runtime::kLutAxisShift) | width;
  header.stride = oneTable && layout.channelCount > 1 ? 0 : valueCount;

  std::vector<uint8_t> ancillary = startAncillary(header);
  for (const std::vector<uint64_t> &table : tables)
    for (size_t i = 0; i < valueCount; ++i)
      appendLittleEndian(ancillary, i < table.size() ? table[i] : 0,
                         layout.elementSize);

  BitWriter stream(getSize(width).stream);
  IndexCache indices;
  forEachElement([&](size_t index, uint64_t value) {
    auto search = [&] {
      return llvm::lower_bound(tables[index], value) - tables[index].begin();
    };
    stream.write(indices.find(index, value, search), width);
    return true;
  });
  return {std::move(stream).finish(), std::move(ancillary)};
}
