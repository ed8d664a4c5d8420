//===- DecodeFloat.cpp - Byte planes of floats, block by block ------------===//
//
// Planes are merged in the output, so the only scratch memory is one look-up
// table of 2 KiB, on the stack.
//
//===----------------------------------------------------------------------===//

#include "Vectors.h"
#include "crimp/Runtime/FloatFormat.h"

using namespace crimp::runtime;
using namespace crimp::runtime::floats;

constexpr unsigned kTableSize = 1U << kMaxCodeLength;

namespace {
/// The bytes of one plane, where they stand among the elements of a block.
struct Strided {
  uint8_t *data;
  size_t step;

  uint8_t &operator[](size_t index) const { return data[index * step]; }
  Strided from(size_t index) const { return {&(*this)[index], step}; }
};

/// Maps the next bits of a stream to the word that they begin with.
class CodeTable {
public:
  struct Word {
    uint8_t length;
    uint8_t value;
  };

  /// Takes the code that `nibbles` begins with, and sets `size` to its bytes.
  DecodeStatus build(Bytes nibbles, size_t &size);
  bool holds(Bytes nibbles) const { return source == nibbles.data; }
  Word operator[](size_t bits) const { return words[bits]; }

private:
  const uint8_t *source = nullptr;
  Word words[kTableSize];
};

class FloatDecoder {
public:
  explicit FloatDecoder(const DecodeJob &job) : job(job), rest(job.stream) {}

  DecodeStatus readTables();
  DecodeStatus decodeBlock(uint8_t *block, size_t count);
  size_t getBytesRead() const { return job.stream.size - rest.size; }

private:
  PlaneKind getKind(unsigned plane) const {
    return getPlaneKind(job.header.parameters, plane);
  }
  DecodeStatus decodeLanes(unsigned plane, Strided output, size_t count);
  bool canZip(size_t count) const;
  DecodeStatus zipBlock(uint8_t *block, size_t count);

  const DecodeJob &job;
  Bytes rest;
  /// The constant planes in their places, with zeros for the others.
  uint32_t constants = 0;
  Bytes codes[kMaxPlanes];
  CodeTable table;
};
} // namespace

/// Removes the first `size` bytes and returns them; null if there are fewer.
static const uint8_t *take(Bytes &bytes, size_t size) {
  if (bytes.size < size)
    return nullptr;
  const uint8_t *front = bytes.data;
  bytes = {front + size, bytes.size - size};
  return front;
}

static unsigned getNibble(Bytes bytes, size_t index) {
  return (bytes.data[index / 2] >> (index % 2 == 0 ? 4 : 0)) & 15;
}

DecodeStatus CodeTable::build(Bytes nibbles, size_t &size) {
  // The list ends when its words fill the table. Shorter words come first.
  uint16_t nextSlot[kMaxCodeLength + 1] = {};
  size_t count = 0;
  for (unsigned filled = 0, value = 0; filled != kTableSize; ++count) {
    if (count / 2 == nibbles.size)
      return DecodeStatus::TableTooShort;
    unsigned nibble = getNibble(nibbles, count);
    unsigned skip = getSkip(nibble);
    value += skip ? skip : 1;
    if (!skip) {
      filled += kTableSize >> nibble;
      for (unsigned longer = nibble + 1; longer <= kMaxCodeLength; ++longer)
        nextSlot[longer] += kTableSize >> nibble;
    }
    if (value > 256 || filled > kTableSize)
      return DecodeStatus::BadHeader;
  }

  for (size_t i = 0, value = 0; i < count; ++i) {
    unsigned nibble = getNibble(nibbles, i);
    if (unsigned skip = getSkip(nibble)) {
      value += skip;
      continue;
    }
    Word word{uint8_t(nibble), uint8_t(value++)};
    Word *slots = words + nextSlot[nibble];
    nextSlot[nibble] += kTableSize >> nibble;
    for (unsigned slot = 0; slot < kTableSize >> nibble; ++slot)
      slots[slot] = word;
  }
  source = nibbles.data;
  size = (count + 1) / 2;
  return DecodeStatus::Ok;
}

/// Decodes `count` words from bit `position` of `lane`. Returns whether they
/// end in its last byte.
static bool finishLane(const CodeTable &table, Bytes lane, size_t position,
                       Strided output, size_t count) {
  size_t next = position / 8;
  int held = -int(position % 8);
  uint32_t window = 0;
  for (size_t i = 0; i < count; ++i) {
    for (; held < int(kMaxCodeLength); held += 8, ++next)
      window = (window << 8) | (next < lane.size ? lane.data[next] : 0);
    CodeTable::Word word =
        table[(window >> (held - kMaxCodeLength)) % kTableSize];
    output[i] = word.value;
    held -= word.length;
  }
  return ((8 * next) - held + 7) / 8 == lane.size;
}

/// Decodes the start of every lane in step, so that no look-up waits for the
/// one before it. Moves `positions`, which count bits of `stream`, and returns
/// how many of each lane's `length` elements are done.
[[maybe_unused]] static size_t decodeInStep(const CodeTable &table,
                                            Bytes stream,
                                            size_t (&positions)[kLaneCount],
                                            Strided output, size_t length) {
  // No lane, however damaged, can get further than its longest words take it.
  size_t furthest = positions[kLaneCount - 1] + (length * kMaxCodeLength);
  if ((furthest / 8) + sizeof(uint64_t) > stream.size)
    return 0;

  constexpr size_t wordsPerLoad = 5;
  size_t done = 0;
  for (; done + wordsPerLoad <= length; done += wordsPerLoad) {
    // The lowest bit of a window is a mark that counts the shifts.
    uint64_t windows[kLaneCount];
#pragma GCC unroll 4
    for (size_t lane = 0; lane < kLaneCount; ++lane) {
      auto bytes = load<uint64_t>(stream.data + (positions[lane] / 8), 0);
      windows[lane] = (__builtin_bswap64(bytes) << (positions[lane] % 8)) | 1;
    }
#pragma GCC unroll 5
    for (size_t i = 0; i < wordsPerLoad; ++i, output = output.from(1)) {
#pragma GCC unroll 4
      for (size_t lane = 0; lane < kLaneCount; ++lane) {
        CodeTable::Word word = table[windows[lane] >> (64 - kMaxCodeLength)];
        windows[lane] <<= word.length;
        output[lane * length] = word.value;
      }
    }
#pragma GCC unroll 4
    for (size_t lane = 0; lane < kLaneCount; ++lane)
      positions[lane] += __builtin_ctzll(windows[lane]);
  }
  return done;
}

DecodeStatus FloatDecoder::decodeLanes(unsigned plane, Strided output,
                                       size_t count) {
  size_t codeSize = 0;
  if (!table.holds(codes[plane]))
    table.build(codes[plane], codeSize);
  const uint8_t *sizes = take(rest, kLaneCount * sizeof(LaneSize));
  if (!sizes)
    return DecodeStatus::StreamTooShort;
  const Bytes stream = rest;
  size_t positions[kLaneCount];
  for (size_t lane = 0; lane < kLaneCount; ++lane) {
    positions[lane] = 8 * (stream.size - rest.size);
    if (!take(rest, load<LaneSize>(sizes, lane)))
      return DecodeStatus::StreamTooShort;
  }

  // A small core has neither the registers nor the issue width to gain.
  const size_t length = getLaneLength(count, 0);
  size_t done = 0;
  if constexpr (sizeof(size_t) >= sizeof(uint64_t))
    if (job.tuning != Tuning::Plain)
      done = decodeInStep(table, stream, positions, output, length);

  for (size_t lane = 0, start = 0; lane < kLaneCount; ++lane) {
    Bytes bytes{stream.data + start, load<LaneSize>(sizes, lane)};
    if (!finishLane(table, bytes, positions[lane] - (8 * start),
                    output.from((lane * length) + done),
                    getLaneLength(count, lane) - done))
      return DecodeStatus::BadStream;
    start += bytes.size;
  }
  return DecodeStatus::Ok;
}

/// Replaces each element of `block` with `update(element, index)`. Whole
/// elements are stored, so that the loop can be vectorized.
template <typename Update>
static void updateEach(uint8_t *block, size_t count, size_t elementSize,
                       Update update) {
  auto loop = [=](auto zero) {
    using T = decltype(zero);
    for (size_t i = 0; i < count; ++i)
      store(block, i, T(update(load<T>(block, i), i)));
  };
  elementSize == 2 ? loop(uint16_t{}) : loop(uint32_t{});
}

#ifdef CRIMP_VECTOR_CODE
/// Trained weights mostly have one coded plane, the exponent, and raw ones.
bool FloatDecoder::canZip(size_t count) const {
  for (unsigned plane = 0; plane < job.layout.elementSize; ++plane)
    if (getKind(plane) != (plane == 0 ? PlaneKind::Coded : PlaneKind::Raw))
      return false;
  return job.tuning == Tuning::Vector && count % kLanes == 0;
}

/// Writes each element once. The exponents wait at the end of the block, which
/// the elements reach only when those have been read.
DecodeStatus FloatDecoder::zipBlock(uint8_t *block, size_t count) {
  const size_t size = job.layout.elementSize;
  uint8_t *exponents = block + ((size - 1) * count);
  DecodeStatus status = decodeLanes(0, {exponents, 1}, count);
  if (status != DecodeStatus::Ok)
    return status;
  const uint8_t *raw = take(rest, (size - 1) * count);
  if (!raw)
    return DecodeStatus::StreamTooShort;

  for (size_t i = 0; i < count; i += kLanes) {
    auto read = [i](const uint8_t *plane) {
      return load<Vector>(plane + i, 0);
    };
    const Vector exponent = read(exponents), fraction = read(raw);
    // The sign goes back to the top.
    const Vector top = (fraction << 7) | (exponent >> 1);
    const Vector second = (exponent << 7) | (fraction >> 1);
    Vector halves[] = {second, top};
    uint8_t *output = block + (i * size);
    if (size == 4) {
      const Vector third = read(raw + count), last = read(raw + (2 * count));
      const Vector even = zipLow(last, second), odd = zipLow(third, top);
      store(output, 0, zipLow(even, odd));
      store(output, 1, zipHigh(even, odd));
      halves[0] = zipHigh(last, second);
      halves[1] = zipHigh(third, top);
      output += 2 * kLanes;
    }
    store(output, 0, zipLow(halves[0], halves[1]));
    store(output, 1, zipHigh(halves[0], halves[1]));
  }
  return DecodeStatus::Ok;
}
#endif

DecodeStatus FloatDecoder::decodeBlock(uint8_t *block, size_t count) {
  if constexpr (kHasVectorPaths)
    if (canZip(count))
      return zipBlock(block, count);

  const size_t size = job.layout.elementSize;
  updateEach(block, count, size,
             [fill = constants](auto, size_t) { return fill; });

  for (unsigned plane = 0; plane < size; ++plane) {
    const size_t byte = size - 1 - plane;
    PlaneKind kind = getKind(plane);
    if (kind == PlaneKind::Raw) {
      const uint8_t *raw = take(rest, count);
      if (!raw)
        return DecodeStatus::StreamTooShort;
      updateEach(block, count, size, [=](auto element, size_t i) {
        using T = decltype(element);
        return element | T(T(raw[i]) << ((8 * byte) % (8 * sizeof(T))));
      });
    } else if (kind == PlaneKind::Coded) {
      DecodeStatus status = decodeLanes(plane, {block + byte, size}, count);
      if (status != DecodeStatus::Ok)
        return status;
    }
  }

  updateEach(block, count, size, [](auto element, size_t) {
    constexpr unsigned low = (8 * sizeof(element)) - 16;
    return (uint32_t{rotateSignUp(element >> low)} << low) |
           (element & ((1U << low) - 1));
  });
  return DecodeStatus::Ok;
}

DecodeStatus FloatDecoder::readTables() {
  Bytes tables = job.tables;
  for (unsigned plane = 0; plane < job.layout.elementSize; ++plane) {
    PlaneKind kind = getKind(plane);
    constants <<= 8;
    if (kind == PlaneKind::Constant) {
      const uint8_t *value = take(tables, 1);
      if (!value)
        return DecodeStatus::TableTooShort;
      constants |= *value;
    } else if (kind == PlaneKind::Coded) {
      size_t size = 0;
      DecodeStatus status = table.build(tables, size);
      if (status != DecodeStatus::Ok)
        return status;
      codes[plane] = {take(tables, size), size};
    } else if (kind != PlaneKind::Raw) {
      return DecodeStatus::BadHeader;
    }
  }
  return DecodeStatus::Ok;
}

DecodeStatus crimp::runtime::decodeFloat(const DecodeJob &job) {
  if (job.header.signature != kSignature)
    return DecodeStatus::UnknownCodec;
  const size_t size = job.layout.elementSize;
  if ((size != 2 && size != 4) || job.header.stride != size)
    return DecodeStatus::BadLayout;

  FloatDecoder decoder(job);
  DecodeStatus status = decoder.readTables();
  const size_t total = job.layout.elementCount;
  for (size_t done = 0; done < total && status == DecodeStatus::Ok;) {
    size_t count = total - done < kBlockSize ? total - done : kBlockSize;
    status = decoder.decodeBlock(job.output + (done * size), count);
    done += count;
  }
  job.cursor->streamBits += 8 * decoder.getBytesRead();
  return status;
}
