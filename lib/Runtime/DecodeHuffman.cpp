//===- DecodeHuffman.cpp - Prefix codes through multi-level tables --------===//
//
// The stored tables are small and deep. For all but short tensors, what they do
// with each possible start of a stream is first noted in one flat table, on the
// stack. Long words, damage and the end of the stream are left to the stored
// tables, so the checks are in one place.
//
//===----------------------------------------------------------------------===//

#include "Decoders.h"

using namespace crimp::runtime;

constexpr bool kIsWide = sizeof(size_t) >= sizeof(uint64_t);
constexpr unsigned kWindowBits = 8 * sizeof(size_t);
constexpr unsigned kFlatBits = kIsWide ? 11 : 10;
constexpr size_t kSlotCount = size_t{1} << kFlatBits;
/// A window may begin at the last bit of a byte.
constexpr unsigned kLookUpsPerLoad = (kWindowBits - 7) / kFlatBits;

// When a flat table saves more than it takes to fill, with one word to a slot
// and with several.
constexpr size_t kMinForFlat = 512;
constexpr size_t kMinForSeveral = 65536;
constexpr size_t kMaxMeanBitsForSeveral = 5;

namespace {
class StoredTables {
public:
  struct Word {
    uint16_t value;
    /// The bits after the word that were looked at to find it.
    uint8_t lookAhead;
  };

  explicit StoredTables(const DecodeJob &job)
      : wide((job.header.parameters & kHuffmanWideEntries) != 0),
        rootWidth((job.header.parameters >> kHuffmanRootShift) + 1),
        entries(job.tables.data), size(job.tables.size / (wide ? 4 : 2)) {}

  bool canHold(size_t elementSize) const {
    return elementSize == 1 || (elementSize == 2 && wide);
  }
  CRIMP_INLINE DecodeStatus read(BitReader &bits, Word &word) const;

private:
  bool wide;
  unsigned rootWidth;
  const uint8_t *entries;
  size_t size;
};

/// Maps the next `kFlatBits` bits to up to `Capacity` elements of one byte.
template <size_t Capacity>
class FlatTable {
public:
  void build(const StoredTables &stored);
  /// Decodes as far as it can, short of `end`, and returns where it stopped.
  uint8_t *decode(BitReader &bits, uint8_t *output, const uint8_t *end) const;

private:
  CRIMP_INLINE bool decodeRound(size_t &window, size_t &position,
                                uint8_t *&output) const;

  /// The bits that a slot's words spend. Zero sends it to the stored tables.
  uint8_t lengths[kSlotCount];
  uint8_t values[kSlotCount][Capacity];
  uint8_t counts[Capacity == 1 ? 1 : kSlotCount];
};
} // namespace

DecodeStatus StoredTables::read(BitReader &bits, Word &word) const {
  using Narrow = HuffmanEntry<uint16_t>;
  size_t position = 0;
  for (unsigned width = rootWidth;;) {
    if (!bits.fill(width))
      return DecodeStatus::StreamTooShort;
    position += bits.peek(width);
    if (position >= size)
      return DecodeStatus::TableTooShort;

    // A wide entry is a narrow one with 16 more bits of value below it.
    const auto top =
        load<uint16_t>(entries, wide ? (2 * position) + 1 : position);
    uint32_t value = Narrow::value(top);
    if (wide)
      value = (value << 16) | load<uint16_t>(entries, 2 * position);
    const unsigned count = Narrow::count(top);
    if (Narrow::isLeaf(top)) {
      if (count > width)
        return DecodeStatus::BadHeader;
      bits.skip(count);
      word = {uint16_t(value), uint8_t(width - count)};
      return DecodeStatus::Ok;
    }
    bits.skip(width);
    position += value;
    width = count + 1;
  }
}

template <size_t Capacity>
void FlatTable<Capacity>::build(const StoredTables &stored) {
  for (size_t slot = 0; slot < kSlotCount;) {
    BitReader bits(slot, kFlatBits);
    StoredTables::Word word = {};
    uint8_t found[Capacity] = {};
    size_t count = 0, length = 0;
    while (count < Capacity && stored.read(bits, word) == DecodeStatus::Ok) {
      found[count++] = word.value;
      length = kFlatBits - bits.getReady();
    }

    // Slots that differ only in bits that were never looked at are alike.
    size_t last = slot;
    if constexpr (Capacity > 1)
      counts[slot] = count;
    else if (count == 1)
      last |= (size_t{1} << (bits.getReady() - word.lookAhead)) - 1;
    for (; slot <= last; ++slot) {
      lengths[slot] = length;
      __builtin_memcpy(values[slot], found, Capacity);
    }
  }
}

/// Has the bits from `position` at its top, and at most seven zeros below them.
static CRIMP_INLINE size_t loadWindow(Bytes stream, size_t position) {
  const auto bytes = load<size_t>(stream.data + (position / 8), 0);
  const size_t window =
      kIsWide ? __builtin_bswap64(bytes) : __builtin_bswap32(bytes);
  return window << (position % 8);
}

/// Makes as many look-ups as a window is sure to serve. False if one fails.
template <size_t Capacity>
bool FlatTable<Capacity>::decodeRound(size_t &window, size_t &position,
                                      uint8_t *&output) const {
#pragma GCC unroll 5
  for (unsigned i = 0; i < kLookUpsPerLoad; ++i) {
    const size_t slot = window >> (kWindowBits - kFlatBits);
    const unsigned length = lengths[slot];
    if (__builtin_expect(length == 0, false))
      return false;
    __builtin_memcpy(output, values[slot], Capacity);
    output += Capacity == 1 ? 1 : counts[slot];
    window <<= length;
    position += length;
  }
  return true;
}

template <size_t Capacity>
__attribute__((noinline)) uint8_t *
FlatTable<Capacity>::decode(BitReader &bits, uint8_t *output,
                            const uint8_t *end) const {
  // The last round may write this much, and load this far.
  constexpr size_t outputMargin = kLookUpsPerLoad * Capacity;
  constexpr size_t bitMargin = 2 * kWindowBits;
  const Bytes stream = bits.getStream();
  size_t position = bits.tell();
  const size_t bitsLeft = (8 * stream.size) - position, room = end - output;
  if (bitsLeft <= bitMargin || room <= outputMargin)
    return output;

  // No element spends more than `kFlatBits`, so one limit guards both ends.
  const size_t sure = (bitsLeft - bitMargin) / kFlatBits;
  const uint8_t *limit =
      output + (sure < room - outputMargin ? sure : room - outputMargin);
  size_t window = kIsWide ? loadWindow(stream, position) : 0;
  do {
    // Where loads are slow and registers many, load a round ahead.
    const size_t ahead = position + (kIsWide ? kWindowBits - 8 : 0);
    const size_t loaded = loadWindow(stream, ahead);
    if (!kIsWide)
      window = loaded;
    if (!decodeRound(window, position, output))
      break;
    if (kIsWide)
      window |= loaded >> (ahead - position);
  } while (output < limit);
  bits.seek(position);
  return output;
}

template <size_t Capacity>
static DecodeStatus decodeWith(const DecodeJob &job, const StoredTables stored,
                               bool flatten) {
  FlatTable<Capacity> flat;
  if (flatten)
    flat.build(stored);

  // TFLM loads whole 32-bit words, so a ragged tail does not count.
  const size_t start = job.cursor->streamBits;
  const size_t ragged = ((start / 8) + job.stream.size) % 4;
  BitReader bits({job.stream.data, job.stream.size - ragged});
  bits.fill(start % 8);
  bits.skip(start % 8);
  const size_t size = job.layout.elementSize;
  const uint8_t *end = job.output + (job.layout.elementCount * size);
  for (uint8_t *output = job.output; output != end;) {
    if (flatten)
      output = flat.decode(bits, output, end);
    StoredTables::Word word;
    DecodeStatus status = stored.read(bits, word);
    if (status != DecodeStatus::Ok)
      return status;
    *output++ = word.value;
    if (size == 2)
      *output++ = word.value >> 8;
  }
  job.cursor->streamBits += bits.tell() - (start % 8);
  return DecodeStatus::Ok;
}

DecodeStatus crimp::runtime::decodeHuffman(const DecodeJob &job) {
  const StoredTables stored(job);
  if (!stored.canHold(job.layout.elementSize))
    return DecodeStatus::BadLayout;

  const size_t count = job.layout.elementCount;
  const bool flatten = job.tuning != Tuning::Plain &&
                       job.layout.elementSize == 1 && count >= kMinForFlat &&
                       job.stream.size <= SIZE_MAX / 8;
  if constexpr (kIsWide)
    if (flatten && count >= kMinForSeveral &&
        job.stream.size <= count / 8 * kMaxMeanBitsForSeveral)
      return decodeWith<6>(job, stored, flatten);
  return decodeWith<1>(job, stored, flatten);
}
