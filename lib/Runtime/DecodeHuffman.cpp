//===- DecodeHuffman.cpp - Prefix codes through multi-level tables --------===//

#include "Decoders.h"

using namespace crimp::runtime;

template <typename T, typename Entry>
static DecodeStatus walkTables(const DecodeJob job) {
  using Fields = HuffmanEntry<Entry>;
  const size_t entryCount = job.tables.size / sizeof(Entry);
  const unsigned rootWidth = (job.header.parameters >> kHuffmanRootShift) + 1;

  // TFLM loads whole 32-bit words, so a ragged tail does not count.
  BitReader bits({job.stream.data, job.stream.size & ~size_t{3}});
  for (size_t i = 0; i < job.layout.elementCount; ++i) {
    size_t position = 0;
    for (unsigned width = rootWidth;;) {
      if (!bits.fill(width))
        return DecodeStatus::StreamTooShort;
      position += bits.peek(width);
      if (position >= entryCount)
        return DecodeStatus::TableTooShort;
      auto entry = load<Entry>(job.tables.data, position);
      unsigned count = Fields::count(entry);
      if (Fields::isLeaf(entry)) {
        if (count > width)
          return DecodeStatus::BadHeader;
        bits.skip(count);
        store(job.output, i, T(entry));
        break;
      }
      bits.skip(width);
      position += Fields::value(entry);
      width = count + 1;
    }
  }
  return DecodeStatus::Ok;
}

DecodeStatus crimp::runtime::decodeHuffman(const DecodeJob &job) {
  bool wide = (job.header.parameters & kHuffmanWideEntries) != 0;
  if (job.layout.elementSize == 1)
    return wide ? walkTables<uint8_t, uint32_t>(job)
                : walkTables<uint8_t, uint16_t>(job);
  if (job.layout.elementSize == 2 && wide)
    return walkTables<uint16_t, uint32_t>(job);
  return DecodeStatus::BadLayout;
}
