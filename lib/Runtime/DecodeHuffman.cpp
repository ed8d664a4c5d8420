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

/// When a flat table saves more than it takes to fill.
constexpr size_t kMinForFlat = 512;
/// When lanes save more than it takes to join them.
constexpr size_t kMinForLanes = 768;
constexpr size_t kHuffmanLanes = 4;
/// A round of look-ups may load so far.
constexpr size_t kBitMargin = size_t{2} * kWindowBits;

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

/// Maps the next `kFlatBits` bits to an element of one byte.
class FlatTable {
public:
  void build(const StoredTables &stored);
  /// Decodes as far as it can, short of `end`, and returns where it stopped.
  uint8_t *decode(BitReader &bits, uint8_t *output, const uint8_t *end) const;
  CRIMP_INLINE bool decodeRound(size_t &window, size_t &position,
                                uint8_t *&output) const;
  /// One word of any length. False if the stream is damaged, or nearly over.
  CRIMP_INLINE bool decodeWord(const StoredTables &stored, Bytes stream,
                               size_t &position, uint8_t &value) const;

private:
  /// The bits that a slot's word spends. Zero sends it to the stored tables.
  uint8_t lengths[kSlotCount];
  uint8_t values[kSlotCount];
};

/// Each look-up waits for the one before, so several places in a stream are
/// decoded side by side. All but the first are guesses, and may start inside a
/// word. But a prefix code soon falls into step, and from there a lane counts.
class Lanes {
public:
  Lanes(const FlatTable &flat, const StoredTables &stored, Bytes stream)
      : flat(flat), stored(stored), stream(stream) {}

  /// Decodes up to `count` elements from about `bitCount` bits, and returns
  /// where it stopped.
  uint8_t *decode(size_t &position, size_t bitCount, uint8_t *output,
                  size_t count) const;

private:
  struct Place {
    size_t position;
    uint8_t *output;
  };
  CRIMP_INLINE bool advance(Place &lane, Place limit) const;
  bool join(Place &known, Place first, Place last) const;

  const FlatTable &flat;
  const StoredTables &stored;
  Bytes stream;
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

void FlatTable::build(const StoredTables &stored) {
  for (size_t slot = 0; slot < kSlotCount;) {
    BitReader bits(slot, kFlatBits);
    StoredTables::Word word = {};
    size_t last = slot, length = 0;
    if (stored.read(bits, word) == DecodeStatus::Ok) {
      length = kFlatBits - bits.getReady();
      // Slots that differ only in bits that were never looked at are alike.
      last |= (size_t{1} << (bits.getReady() - word.lookAhead)) - 1;
    }
    for (; slot <= last; ++slot) {
      lengths[slot] = length;
      values[slot] = word.value;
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
bool FlatTable::decodeRound(size_t &window, size_t &position,
                            uint8_t *&output) const {
#pragma GCC unroll 5
  for (unsigned i = 0; i < kLookUpsPerLoad; ++i) {
    const size_t slot = window >> (kWindowBits - kFlatBits);
    const unsigned length = lengths[slot];
    if (__builtin_expect(length == 0, false))
      return false;
    *output++ = values[slot];
    window <<= length;
    position += length;
  }
  return true;
}

bool FlatTable::decodeWord(const StoredTables &stored, Bytes stream,
                           size_t &position, uint8_t &value) const {
  if (position + kBitMargin > 8 * stream.size)
    return false;
  const size_t slot = loadWindow(stream, position) >> (kWindowBits - kFlatBits);
  value = values[slot];
  position += lengths[slot];
  if (lengths[slot] != 0)
    return true;
  BitReader bits(stream);
  bits.seek(position);
  StoredTables::Word word;
  if (stored.read(bits, word) != DecodeStatus::Ok)
    return false;
  value = word.value;
  position = bits.tell();
  return true;
}

__attribute__((noinline)) uint8_t *
FlatTable::decode(BitReader &bits, uint8_t *output, const uint8_t *end) const {
  // The last round may write this much.
  constexpr size_t outputMargin = kLookUpsPerLoad;
  const Bytes stream = bits.getStream();
  size_t position = bits.tell();
  const size_t bitsLeft = (8 * stream.size) - position, room = end - output;
  if (bitsLeft <= kBitMargin || room <= outputMargin)
    return output;

  // No element spends more than `kFlatBits`, so one limit guards both ends.
  const size_t sure = (bitsLeft - kBitMargin) / kFlatBits;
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

/// One round. False if the lane is at its limit, or meets damage.
bool Lanes::advance(Place &lane, Place limit) const {
  if (lane.position >= limit.position || lane.output >= limit.output)
    return false;
  size_t window = loadWindow(stream, lane.position);
  if (flat.decodeRound(window, lane.position, lane.output))
    return true;
  if (!flat.decodeWord(stored, stream, lane.position, *lane.output))
    return false;
  ++lane.output;
  return true;
}

/// Decodes on from `known` until it meets a word of the lane from `first` to
/// `last`, and then takes the rest from that lane.
bool Lanes::join(Place &known, Place first, Place last) const {
  while (known.position != first.position) {
    Place &behind = known.position < first.position ? known : first;
    const uint8_t *limit = &behind == &known ? first.output : last.output;
    if (behind.output == limit ||
        !flat.decodeWord(stored, stream, behind.position, *behind.output))
      return false;
    ++behind.output;
  }
  // The two may overlap, and the runtime has no memmove.
  for (; last.output - first.output >= 8; known.output += 8, first.output += 8)
    store(known.output, 0, load<uint64_t>(first.output, 0));
  while (first.output != last.output)
    *known.output++ = *first.output++;
  known.position = last.position;
  return true;
}

__attribute__((noinline)) uint8_t *Lanes::decode(size_t &position,
                                                 size_t bitCount,
                                                 uint8_t *output,
                                                 size_t count) const {
  // Whole bytes keep words of eight bits in step.
  const size_t span = (bitCount / kHuffmanLanes) & ~size_t{7};
  const size_t share = count / kHuffmanLanes;
  if (position + (kHuffmanLanes * span) + kBitMargin > 8 * stream.size)
    return output;
  auto getStart = [&, first = position](size_t lane) {
    return Place{first + (lane * span), output + (lane * share)};
  };
  Place lanes[kHuffmanLanes];
  for (size_t lane = 0; lane < kHuffmanLanes; ++lane)
    lanes[lane] = getStart(lane);
  for (bool isMoving = true; isMoving;) {
    isMoving = false;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < kHuffmanLanes; ++lane) {
      Place limit = getStart(lane + 1);
      limit.output -= kLookUpsPerLoad;
      isMoving |= advance(lanes[lane], limit);
    }
  }

  Place known = lanes[0];
  for (size_t lane = 1; lane < kHuffmanLanes; ++lane)
    if (!join(known, getStart(lane), lanes[lane]))
      break;
  position = known.position;
  return known.output;
}

/// Returns where it stopped, which is not far from `end` in an even stream.
[[maybe_unused]] static uint8_t *
decodeInLanes(const DecodeJob &job, const Lanes &lanes, BitReader &bits) {
  uint8_t *output = job.output;
  const uint8_t *end = output + job.layout.elementCount;
  const size_t streamBits = 8 * bits.getStream().size;
  size_t position = bits.tell();
  // Should a lane run out of room, those after it are lost. So ask for less.
  for (size_t share = 15; share >= 4 && size_t(end - output) >= kMinForLanes;) {
    const size_t count = end - output;
    const size_t left = job.cursor->left + count;
    const size_t meanBitsBy16 = 16 * (streamBits - position) / left;
    uint8_t *next = lanes.decode(
        position, count * meanBitsBy16 / 16 * share / 16, output, count);
    if (size_t(next - output) < count / 2)
      share /= 2;
    output = next;
  }
  bits.seekAnywhere(position);
  return output;
}

static DecodeStatus decodeWith(const DecodeJob &job, const StoredTables stored,
                               const FlatTable *flat) {
  // TFLM loads whole 32-bit words, so a ragged tail does not count.
  const size_t start = job.cursor->streamBits;
  const size_t ragged = ((start / 8) + job.stream.size) % 4;
  BitReader bits({job.stream.data, job.stream.size - ragged});
  bits.seekAnywhere(start % 8);
  const size_t size = job.layout.elementSize;
  const uint8_t *end = job.output + (job.layout.elementCount * size);
  uint8_t *output = job.output;
  if constexpr (kIsWide)
    if (flat)
      output = decodeInLanes(job, Lanes(*flat, stored, bits.getStream()), bits);
  while (output != end) {
    if (flat)
      output = flat->decode(bits, output, end);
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

  if (job.tuning == Tuning::Plain || job.layout.elementSize != 1 ||
      job.layout.elementCount < kMinForFlat || job.stream.size > SIZE_MAX / 256)
    return decodeWith(job, stored, nullptr);

  FlatTable own, *flat = &own;
  bool isBuilt = false;
  if (sizeof(own) <= sizeof(job.cache->bytes) && job.cache) {
    flat = reinterpret_cast<FlatTable *>(job.cache->bytes);
    isBuilt = job.cache->source == job.tables.data;
    job.cache->source = job.tables.data;
  }
  if (!isBuilt)
    flat->build(stored);
  return decodeWith(job, stored, flat);
}
