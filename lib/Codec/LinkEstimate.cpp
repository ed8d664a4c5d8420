//===- LinkEstimate.cpp - The look-ups that a Huffman table asks for ------===//
//
// A good code makes its stream look like random bits. So each slot of a table
// is taken to be as likely as the others.
//
//===----------------------------------------------------------------------===//

#include "crimp/Codec/Huffman.h"
#include "crimp/Codec/Internal/HuffmanTables.h"

using namespace crimp;

namespace {
/// What a random stream brings to a slot, for each element.
struct Visits {
  double chance = 0;
  /// The chance, times the width of the table that the slot is part of.
  double bits = 0;
};
} // namespace

static double getLinksPerBit(const HuffmanTables &tables) {
  size_t count = tables.size();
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
  enter(0, tables.rootWidth, 1);

  Visits visits;
  double links = 0;
  double bits = 0;
  for (size_t slot = 0; slot < count; ++slot) {
    HuffmanTables::Entry entry = tables[slot];
    visits.chance += steps[slot].chance;
    visits.bits += steps[slot].bits;
    if (entry.isLeaf) {
      bits += visits.chance * entry.count;
    } else if (entry.value != 0) {
      enter(slot + entry.value, entry.count + 1, visits.chance);
      links += visits.chance;
      bits += visits.bits;
    }
  }
  return bits > 1 ? links / (bits - 1) : 0;
}

LinkEstimate::LinkEstimate(llvm::ArrayRef<uint8_t> ancillary) {
  if (std::optional<HuffmanTables> tables = HuffmanTables::read(ancillary))
    linksPerBit = getLinksPerBit(*tables);
}

double LinkEstimate::count(size_t streamSize, size_t elementCount) const {
  return linksPerBit *
         std::max(0.0, (8 * double(streamSize)) - double(elementCount));
}
