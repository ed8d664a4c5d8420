//===- LinkEstimate.cpp - The look-ups that a Huffman table asks for ------===//
//
// A good code makes its stream look like random bits. So each slot of a table
// is taken to be as likely as the others.
//
//===----------------------------------------------------------------------===//

#include "crimp/Codec/Huffman.h"
#include "crimp/Runtime/Ancillary.h"

using namespace crimp;

namespace {
/// What a random stream brings to a slot, for each element.
struct Visits {
  double chance = 0;
  /// The chance, times the width of the table that the slot is part of.
  double bits = 0;
};
} // namespace

template <typename Entry>
static double getLinksPerBit(llvm::ArrayRef<uint8_t> tables,
                             unsigned rootWidth) {
  using Format = runtime::HuffmanEntry<Entry>;
  size_t count = tables.size() / sizeof(Entry);
  // How each slot's visits differ from those of the slot before. Links only
  // point forward, so one pass serves.
  std::vector<Visits> steps(count + 1);
  auto enter = [&](size_t start, unsigned width, double chance) {
    size_t size = size_t{1} << width;
    for (auto [slot, sign] : {std::pair(start, 1), {start + size, -1}}) {
      Visits &step = steps[std::min(slot, count)];
      step.chance += sign * chance / double(size);
      step.bits += sign * chance * width / double(size);
    }
  };
  enter(0, rootWidth, 1);

  Visits visits;
  double links = 0;
  double bits = 0;
  for (size_t slot = 0; slot < count; ++slot) {
    Entry entry = 0;
    std::memcpy(&entry, &tables[slot * sizeof(Entry)], sizeof(Entry));
    visits.chance += steps[slot].chance;
    visits.bits += steps[slot].bits;
    if (Format::isLeaf(entry)) {
      bits += visits.chance * Format::count(entry);
    } else if (Format::value(entry) != 0) {
      enter(slot + Format::value(entry), Format::count(entry) + 1,
            visits.chance);
      links += visits.chance;
      bits += visits.bits;
    }
  }
  return bits > 1 ? links / (bits - 1) : 0;
}

LinkEstimate::LinkEstimate(llvm::ArrayRef<uint8_t> ancillary) {
  runtime::AncillaryHeader header;
  if (ancillary.size() < sizeof(header))
    return;
  std::memcpy(&header, ancillary.data(), sizeof(header));
  llvm::ArrayRef<uint8_t> tables = ancillary.drop_front(sizeof(header));
  unsigned rootWidth = (header.parameters >> runtime::kHuffmanRootShift) + 1;
  linksPerBit = header.parameters & runtime::kHuffmanWideEntries
                    ? getLinksPerBit<uint32_t>(tables, rootWidth)
                    : getLinksPerBit<uint16_t>(tables, rootWidth);
}

double LinkEstimate::count(size_t streamSize, size_t elementCount) const {
  return linksPerBit *
         std::max(0.0, (8 * double(streamSize)) - double(elementCount));
}
