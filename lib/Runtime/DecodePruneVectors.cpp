//===- DecodePruneVectors.cpp - Kept values spread by byte shuffles -------===//

#include "Vectors.h"

#ifdef CRIMP_VECTOR_CODE

using namespace crimp::runtime;

/// A shuffle gives zero for this index, and for those a little above it.
constexpr uint8_t kGap = 0x80;

namespace {
/// For each byte of a mask, which of the next values each of its elements
/// takes, and how many they take.
struct Spreads {
  uint64_t indices[256] = {};
  uint8_t counts[256] = {};

  constexpr Spreads() {
    for (unsigned mask = 0; mask < 256; ++mask)
      for (unsigned i = 0; i < 8; ++i)
        indices[mask] |= uint64_t{mask & (0x80 >> i) ? counts[mask]++ : kGap}
                         << (8 * i);
  }
};
} // namespace

constexpr Spreads kSpreads;

static void fillWithZeroPoints(const TensorLayout &layout, uint8_t *output) {
  const size_t channels = layout.channelCount;
  const size_t run = layout.elementCount / channels;
  if (layout.interleaved && channels > 1) {
    for (size_t i = 0; i < run; ++i)
      __builtin_memcpy(output + (i * channels), layout.zeroPoints, channels);
  } else {
    for (size_t i = 0; i < channels; ++i)
      __builtin_memset(output + (i * run), layout.zeroPoints[i], run);
  }
}

/// Writes the kept values, and leaves the gaps as they are or zeroes them.
CRIMP_VECTOR_CODE static bool spread(const DecodeJob job, bool keepGaps) {
  const size_t count = job.layout.elementCount;
  size_t used = 0;
  for (size_t i = 0; i < count; i += kLanes) {
    const size_t room = count - i;
    unsigned first = job.stream.data[i / 8];
    unsigned second = room > 8 ? job.stream.data[(i / 8) + 1] : 0;
    if (room < kLanes) {
      const unsigned inside = 0xffff0000U >> room;
      first &= inside >> 8;
      second &= inside;
    }

    const uint64_t skipped = kSpreads.counts[first] * 0x0101010101010101U;
    const auto indices = Vector(
        Vector64{kSpreads.indices[first], kSpreads.indices[second] + skipped});
    Vector values = shuffle(loadPadded(job.tables, used), indices);
    if (keepGaps)
      values |= loadPadded({job.output, count}, i) & Vector(indices >= kGap);
    storeUpTo(job.output + i, room, values);
    used += kSpreads.counts[first] + kSpreads.counts[second];
  }
  if (used > job.tables.size)
    return false;
  job.cursor->tableBytes += used;
  return true;
}

bool crimp::runtime::expandVectors(const DecodeJob &job) {
  const bool filled = job.layout.zeroPoints && job.layout.elementCount != 0;
  if (filled)
    fillWithZeroPoints(job.layout, job.output);
  return spread(job, filled);
}

#endif
