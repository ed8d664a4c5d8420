//===- HuffmanTables.h - A stored code, entry by entry ----------*- C++ -*-===//

#ifndef CRIMP_CODEC_INTERNAL_HUFFMANTABLES_H
#define CRIMP_CODEC_INTERNAL_HUFFMANTABLES_H

#include "crimp/Runtime/Ancillary.h"
#include "llvm/ADT/ArrayRef.h"

#include <cstring>
#include <optional>

namespace crimp {

/// A view of the ancillary data of a Huffman decode, which may be damaged.
struct HuffmanTables {
  struct Entry {
    bool isLeaf;
    unsigned count;
    uint32_t value;
  };

  /// Nothing if there is not even a header.
  static std::optional<HuffmanTables> read(llvm::ArrayRef<uint8_t> ancillary) {
    runtime::AncillaryHeader header;
    if (ancillary.size() < sizeof(header))
      return std::nullopt;
    std::memcpy(&header, ancillary.data(), sizeof(header));
    return HuffmanTables{ancillary.drop_front(sizeof(header)),
                         (header.parameters >> runtime::kHuffmanRootShift) + 1U,
                         (header.parameters & runtime::kHuffmanWideEntries) !=
                             0};
  }

  size_t size() const { return bytes.size() / (hasWideEntries ? 4 : 2); }
  Entry operator[](size_t slot) const {
    return hasWideEntries ? get<uint32_t>(slot) : get<uint16_t>(slot);
  }

  llvm::ArrayRef<uint8_t> bytes;
  unsigned rootWidth;
  bool hasWideEntries;

private:
  template <typename Stored>
  Entry get(size_t slot) const {
    using Format = runtime::HuffmanEntry<Stored>;
    Stored entry = 0;
    std::memcpy(&entry, &bytes[slot * sizeof(Stored)], sizeof(Stored));
    return {Format::isLeaf(entry), Format::count(entry), Format::value(entry)};
  }
};

} // namespace crimp

#endif // CRIMP_CODEC_INTERNAL_HUFFMANTABLES_H
