//===- Tunings.h - Seeded inputs on which all paths must agree --*- C++ -*-===//
//
// Freestanding, so that it also runs on emulated processors. It uses no
// encoder: the tables are any that the formats allow, and then some are
// damaged.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_TEST_RUNTIME_TUNINGS_H
#define CRIMP_TEST_RUNTIME_TUNINGS_H

#include "../../lib/Runtime/Decoders.h"

namespace crimp::runtime::test {

/// Only 64-bit processors have a path that needs more.
constexpr size_t kMaxElements = sizeof(size_t) == 8 ? 70000 : 3000;
constexpr size_t kCapacity = 8 * kMaxElements;
constexpr size_t kMaxChannels = 72;

// Data lies at the end of these, where a sanitizer guards it, and so has any
// alignment.
inline uint8_t streamMemory[kCapacity], tableMemory[kCapacity];
inline uint8_t expectedMemory[kCapacity], actualMemory[kCapacity];
inline int8_t zeroPointMemory[kMaxChannels];

class Trial {
public:
  Trial(DecodeType type, uint32_t seed) : state((seed * 0x9E3779B9) | 1) {
    header.type = type;
    if (type == DecodeType::Lut)
      makeLut();
    else if (type == DecodeType::Prune)
      makePrune();
    else
      makeHuffman();
    if (below(3) == 0)
      damage();
    __builtin_memcpy(tables() - sizeof(header), &header, sizeof(header));
  }

  /// Whether the tuned paths do as the plain one, whose status this gives.
  bool agrees(DecodeStatus &status) const {
    const size_t size = layout.elementCount * layout.elementSize;
    uint8_t *expected = expectedMemory + kCapacity - size;
    uint8_t *actual = actualMemory + kCapacity - size;
    status = run(Tuning::Plain, expected);
    const Tuning tunings[] = {Tuning::Scalar, Tuning::Vector};
    for (Tuning tuning : tunings) {
      for (size_t i = 0; i < size; ++i)
        actual[i] = ~expected[i];
      if (run(tuning, actual) != status)
        return false;
      for (size_t i = 0; i < size && status == DecodeStatus::Ok; ++i)
        if (actual[i] != expected[i])
          return false;
    }
    return true;
  }

private:
  uint32_t below(uint32_t limit) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (state >> 4) % limit;
  }
  void randomize(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; ++i)
      bytes[i] = below(256);
  }

  uint8_t *stream() const { return streamMemory + kCapacity - streamSize; }
  uint8_t *tables() const { return tableMemory + kCapacity - tableSize; }

  DecodeStatus run(Tuning tuning, uint8_t *output) const {
    return decode({stream(), streamSize},
                  {tables() - sizeof(header), tableSize + sizeof(header)},
                  layout, output, tuning);
  }

  void chooseLayout() {
    layout.channelCount = below(3) == 0 ? 1 : 1 + below(kMaxChannels);
    const size_t longest = below(2) ? 40 : 2000 / layout.channelCount;
    layout.elementCount = layout.channelCount * below(longest);
    layout.elementSize = below(8) == 0 ? 1 << below(4) : 1;
    layout.interleaved = below(2);
  }

  void makeLut() {
    chooseLayout();
    const unsigned width = below(2) ? 4 : 1 + below(8);
    const size_t entries = below(2) ? 1 << width : 1 + below(1 << width);
    header.parameters = width;
    header.stride = below(8) == 0 || layout.elementSize > 1 ? 0 : entries;
    tableSize = layout.elementSize *
                (((layout.channelCount - 1) * header.stride) + entries);
    randomize(tables(), tableSize);

    streamSize = ((layout.elementCount * width) + 7) / 8;
    randomize(stream(), streamSize);
    for (size_t i = 0, bit = 0; i < layout.elementCount; ++i) {
      const unsigned index = below(entries);
      for (unsigned left = width; left-- > 0; ++bit) {
        uint8_t &byte = stream()[bit / 8];
        const unsigned mask = 0x80 >> (bit % 8);
        byte = (index >> left) & 1 ? byte | mask : byte & ~mask;
      }
    }
  }

  void makePrune() {
    chooseLayout();
    if (layout.elementSize == 1 && below(2)) {
      int8_t *zeroPoints =
          zeroPointMemory + sizeof(zeroPointMemory) - layout.channelCount;
      randomize(reinterpret_cast<uint8_t *>(zeroPoints), layout.channelCount);
      layout.zeroPoints = zeroPoints;
    }
    streamSize = (layout.elementCount + 7) / 8;
    const unsigned density = below(9);
    for (size_t bit = 0; bit < 8 * streamSize; ++bit) {
      const bool kept = below(8) < density;
      stream()[bit / 8] = (stream()[bit / 8] << 1) | kept;
      tableSize += kept && bit < layout.elementCount ? layout.elementSize : 0;
    }
    randomize(tables(), tableSize);
  }

  /// Fills a table at `start`, and appends those that it links to.
  template <typename Entry>
  void makeTable(size_t start, unsigned width, size_t &entryCount) {
    using Fields = HuffmanEntry<Entry>;
    for (size_t slot = start; slot < start + (size_t{1} << width); ++slot) {
      // A short word need not fill all the slots that it begins.
      auto entry = Fields::make(true, below(4) ? width : below(width + 1),
                                below(1U << Fields::kValueBits));
      const size_t child = entryCount;
      if (child < 600 && below(width + 2) == 0) {
        const unsigned childWidth = 1 + below(5);
        entry = Fields::make(false, childWidth - 1, child - slot);
        entryCount += size_t{1} << childWidth;
        makeTable<Entry>(child, childWidth, entryCount);
      }
      store(expectedMemory, slot, entry);
    }
  }

  void makeHuffman() {
    const bool wide = below(4) == 0, huge = below(40) == 0;
    layout.elementSize = wide ? 1 + below(2) : 1;
    layout.elementCount = huge ? kMaxElements - below(99) : below(2000);
    const unsigned rootWidth = 1 + below(huge ? 3 : 12);
    header.parameters = ((rootWidth - 1) << kHuffmanRootShift) | wide;
    size_t entryCount = size_t{1} << rootWidth;
    wide ? makeTable<uint32_t>(0, rootWidth, entryCount)
         : makeTable<uint16_t>(0, rootWidth, entryCount);
    tableSize = entryCount * (wide ? 4 : 2);
    __builtin_memcpy(tables(), expectedMemory, tableSize);

    // Any bits are a valid stream. Keep about as few of them as will do.
    streamSize = (4 * layout.elementCount) + 4;
    randomize(stream(), streamSize);
    __builtin_memcpy(tables() - sizeof(header), &header, sizeof(header));
    const Bytes ancillary{tables() - sizeof(header),
                          tableSize + sizeof(header)};
    size_t enough = streamSize;
    for (size_t step = 1 << 18; step >= 4; step /= 2)
      if (step <= enough &&
          decode({stream(), enough - step}, ancillary, layout, actualMemory,
                 Tuning::Plain) == DecodeStatus::Ok)
        enough -= step;
    dropTail(stream(), streamSize, streamSize - enough);
  }

  static void dropTail(uint8_t *bytes, size_t &size, size_t count) {
    size -= count;
    for (size_t i = size; i-- > 0;)
      bytes[i + count] = bytes[i];
  }

  void damage() {
    const bool inStream = below(2);
    uint8_t *bytes = inStream ? stream() : tables();
    size_t &size = inStream ? streamSize : tableSize;
    if (size == 0 || below(8) == 0)
      (below(2) ? header.parameters : header.stride) ^= 1 << below(8);
    else if (below(2))
      randomize(bytes + below(size), 1);
    else
      dropTail(bytes, size, below(2) ? 1 : 1 + below(size));
  }

  uint32_t state;
  AncillaryHeader header;
  TensorLayout layout;
  size_t streamSize = 0, tableSize = 0;
};

struct Tally {
  /// The first seed on which the paths differ, or zero.
  uint32_t failedSeed = 0;
  uint32_t decoded = 0, refused = 0;
};

inline Tally compareTunings(DecodeType type, uint32_t trials) {
  Tally tally;
  for (uint32_t seed = 1; seed <= trials && !tally.failedSeed; ++seed) {
    DecodeStatus status = DecodeStatus::Ok;
    if (!Trial(type, seed).agrees(status))
      tally.failedSeed = seed;
    ++(status == DecodeStatus::Ok ? tally.decoded : tally.refused);
  }
  return tally;
}

} // namespace crimp::runtime::test

#endif // CRIMP_TEST_RUNTIME_TUNINGS_H
