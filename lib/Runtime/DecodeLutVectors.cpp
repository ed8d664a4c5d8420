//===- DecodeLutVectors.cpp - Value tables as byte shuffles ---------------===//
//
// A shuffle is safe with any index, so bounds are checked afterwards, on the
// largest indices seen.
//
//===----------------------------------------------------------------------===//

#include "Vectors.h"

#ifdef CRIMP_VECTOR_CODE

using namespace crimp::runtime;

/// The 16 indices from element `first`, one to a lane.
CRIMP_VECTOR_CODE static CRIMP_INLINE Vector unpack(Bytes stream, size_t first,
                                                    unsigned width) {
  const size_t position = first * width;
  const Vector bytes = loadPadded(stream, position / 8);
  if (width == 4 && position % 8 == 0)
    return zipLow(bytes >> 4, bytes & 15);

  // Each index lies within two bytes. Gather those, and multiply to shift it to
  // their top. The second eight indices lie as the first, `width` bytes on.
  const Vector16 bit = (Vector16{0, 1, 2, 3, 4, 5, 6, 7} * uint16_t(width)) +
                       uint16_t(position % 8);
  const auto pairs = Vector(((bit >> 3) * 0x0101) + 1);
  const Vector powers = {1, 2, 4, 8, 16, 32, 64, 128};
  const auto factors = Vector16(shuffle(powers, Vector((bit & 7) | 0x8000)));
  const Vector16 low = Vector16(shuffle(bytes, pairs)) * factors;
  const Vector16 high =
      Vector16(shuffle(bytes, pairs + uint8_t(width))) * factors;
  const uint16_t rest = 16 - width;
  return __builtin_shufflevector(Vector(low >> rest), Vector(high >> rest), 0,
                                 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26,
                                 28, 30);
}

/// Looks up in a table of any length, 16 entries at a time.
CRIMP_VECTOR_CODE static CRIMP_INLINE Vector lookUp(const Vector *table,
                                                    size_t parts,
                                                    Vector indices) {
  Vector values = shuffle(table[0], indices);
  for (size_t part = 1; part < parts; ++part)
    values = (indices >> 4) == uint8_t(part)
                 ? shuffle(table[part], indices & 15)
                 : values;
  return values;
}

/// Each channel may write past its end, since the next one writes over that.
/// It may also check the next one's indices, which have less room than its own.
CRIMP_VECTOR_CODE static CRIMP_INLINE bool
lookUpRuns(const DecodeJob job, size_t channels, unsigned width) {
  const size_t count = job.layout.elementCount, run = count / channels;
  const size_t entries = size_t{1} << width;
  const size_t parts = (entries + kLanes - 1) / kLanes;
  for (size_t end = run, base = 0; channels-- > 0;
       end += run, base += job.header.stride) {
    Vector table[256 / kLanes];
    table[0] = loadPadded(job.tables, base);
    for (size_t part = 1; part < parts; ++part)
      table[part] = loadPadded(job.tables, base + (part * kLanes));

    Vector seen = {};
    size_t i = end - run;
    if (width == 4 && i % 2 == 0) {
      for (; i < end && i + (2 * kLanes) <= count; i += 2 * kLanes) {
        const auto bytes = load<Vector>(job.stream.data + (i / 2), 0);
        const Vector even = bytes >> 4, odd = bytes & 15;
        seen = maximum(seen, maximum(even, odd));
        store(job.output + i, 0, shuffle(table[0], zipLow(even, odd)));
        store(job.output + i, 1, shuffle(table[0], zipHigh(even, odd)));
      }
    }
    for (; i < end; i += kLanes) {
      const Vector indices = unpack(job.stream, i, width);
      seen = maximum(seen, indices);
      storeUpTo(job.output + i, count - i, lookUp(table, parts, indices));
    }

    if (base + entries > job.tables.size &&
        (base >= job.tables.size || anyReaches(seen, job.tables.size - base)))
      return false;
  }
  return true;
}

static CRIMP_INLINE void transpose(Vector (&tile)[kLanes]) {
#pragma GCC unroll 4
  for (unsigned round = 0; round < 4; ++round) {
    Vector zipped[kLanes];
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes / 2; ++i) {
      zipped[2 * i] = zipLow(tile[i], tile[i + (kLanes / 2)]);
      zipped[(2 * i) + 1] = zipHigh(tile[i], tile[i + (kLanes / 2)]);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kLanes; ++i)
      tile[i] = zipped[i];
  }
}

/// Looks up each vector of `tile` in its own table, from that of `channel` on.
CRIMP_VECTOR_CODE static CRIMP_INLINE bool
lookUpEach(const DecodeJob &job, size_t channel, Vector (&tile)[kLanes]) {
  const Bytes tables = job.tables;
  const size_t stride = job.header.stride;
  size_t base = channel * stride;
#pragma GCC unroll 16
  for (size_t i = 0; i < kLanes; ++i, base += stride) {
    Vector table;
    if (__builtin_expect(base + kLanes <= tables.size, true)) {
      table = load<Vector>(tables.data + base, 0);
    } else {
      if (base >= tables.size || anyReaches(tile[i], tables.size - base))
        return false;
      table = loadTail(tables, base);
    }
    tile[i] = shuffle(table, tile[i]);
  }
  return true;
}

/// Decodes up to 16 rows of 32 interleaved channels, from 4-bit indices.
/// Transposed, each vector of indices has two channels, and so two tables.
CRIMP_VECTOR_CODE static CRIMP_INLINE bool
lookUpTile(const DecodeJob &job, size_t channel, size_t row, size_t rows) {
  const size_t channels = job.layout.channelCount;
  const size_t first = (row * channels) + channel;
  Vector pairs[kLanes];
#pragma GCC unroll 16
  for (size_t i = 0; i < kLanes; ++i)
    pairs[i] =
        i < rows
            ? load<Vector>(job.stream.data + ((first + (i * channels)) / 2), 0)
            : Vector{};
  transpose(pairs);
  for (size_t half = 0; half < kLanes * 2; half += kLanes) {
    Vector tile[kLanes];
#pragma GCC unroll 16
    for (size_t i = 0; i < kLanes; ++i)
      tile[i] = (pairs[(half + i) / 2] >> (i % 2 == 0 ? 4 : 0)) & 15;
    if (!lookUpEach(job, channel + half, tile))
      return false;
    transpose(tile);
#pragma GCC unroll 16
    for (size_t i = 0; i < kLanes; ++i)
      if (i < rows)
        store(job.output + first + half + (i * channels), 0, tile[i]);
  }
  return true;
}

CRIMP_VECTOR_CODE static bool lookUpTiles(const DecodeJob job) {
  constexpr size_t span = 2 * kLanes;
  const size_t channels = job.layout.channelCount;
  if (channels < span || channels % 2 != 0)
    return false;
  const size_t rows = job.layout.elementCount / channels;
  for (size_t row = 0; row < rows; row += kLanes) {
    for (size_t channel = 0; channel < channels; channel += span) {
      // The last tile overlaps the one before it.
      if (!lookUpTile(job,
                      channel + span < channels ? channel : channels - span,
                      row, rows - row < kLanes ? rows - row : kLanes))
        return false;
    }
  }
  return true;
}

CRIMP_VECTOR_CODE static bool lookUpAll(const DecodeJob &job, unsigned width) {
  const size_t channels = job.header.stride ? job.layout.channelCount : 1;
  if (job.layout.interleaved && channels > 1)
    return width == 4 && lookUpTiles(job);
  // The usual width gets a copy of its own.
  return width == 4 ? lookUpRuns(job, channels, 4)
                    : lookUpRuns(job, channels, width);
}

// To gcc, a target on this definition would declare a second function.
bool crimp::runtime::lookUpVectors(const DecodeJob &job, unsigned width) {
  return lookUpAll(job, width);
}

#endif
