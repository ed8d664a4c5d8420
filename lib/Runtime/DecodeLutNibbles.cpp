//===- DecodeLutNibbles.cpp - 4-bit indices, eight to a load --------------===//
//
// An index needs no check where 16 entries follow the start of its table.
//
//===----------------------------------------------------------------------===//

#include "Decoders.h"

using namespace crimp::runtime;

constexpr size_t kEntries = 16;
constexpr size_t kGroup = 8;
/// Below this many elements, a table of pairs takes too long to fill.
constexpr size_t kMinForPairs = 128;

/// Decodes `count` elements, a positive multiple of `kGroup`. Each has its
/// table `step` bytes after the last one's.
static CRIMP_INLINE void lookUpGroups(const uint8_t *indices,
                                      const uint8_t *table, size_t step,
                                      uint8_t *output, size_t count) {
  const uint8_t *end = output + count;
  do {
    auto group = load<uint32_t>(indices, 0);
    indices += sizeof(group);
#pragma GCC unroll 8
    for (unsigned i = 0; i < kGroup; ++i) {
      output[i] = table[(group >> (4 * (i ^ 1))) % kEntries];
      table += step;
      // Without this, clang keeps all eight offsets, and adds twice as often.
      __asm__("" : "+r"(table));
    }
    output += kGroup;
  } while (output != end);
}

// These two stay apart from their caller, which would take their registers.

__attribute__((noinline)) static void lookUpInOneTable(const uint8_t *indices,
                                                       const uint8_t *table,
                                                       uint8_t *output,
                                                       size_t count) {
  lookUpGroups(indices, table, 0, output, count);
}

__attribute__((noinline)) static void
lookUpAcrossTables(const uint8_t *indices, const uint8_t *table, size_t stride,
                   uint8_t *output, size_t count) {
  lookUpGroups(indices, table, stride, output, count);
}

/// The same for a table that is too short to go unchecked. A byte of indices
/// looks up two elements, and above them a mark if either is out of bounds.
__attribute__((noinline)) static bool lookUpPairs(const uint8_t *indices,
                                                  Bytes table, uint8_t *output,
                                                  size_t count) {
  constexpr uint32_t mark = 1U << 16;
  uint32_t pairs[kEntries * kEntries];
  for (size_t byte = 0; byte < kEntries * kEntries; ++byte) {
    size_t first = byte / kEntries, second = byte % kEntries;
    pairs[byte] = first < table.size && second < table.size
                      ? table.data[first] | (table.data[second] << 8)
                      : mark;
  }

  uint32_t seen = 0;
  const uint8_t *end = output + count;
  do {
#pragma GCC unroll 4
    for (size_t i = 0; i < kGroup / 2; ++i) {
      uint32_t pair = pairs[indices[i]];
      store(output, i, uint16_t(pair));
      seen |= pair;
    }
    indices += kGroup / 2;
    output += kGroup;
  } while (output != end);
  return seen < mark;
}

/// Decodes the elements from `i` to `end`, with a check on each.
static bool lookUpChecked(const DecodeJob &job, size_t i, size_t end,
                          size_t base, size_t step) {
  const Bytes tables = job.tables;
  const uint8_t *indices = job.stream.data;
  for (uint8_t *output = job.output; i < end; ++i, base += step) {
    size_t position = base + ((indices[i / 2] >> (4 * (~i % 2))) % kEntries);
    if (position >= tables.size)
      return false;
    output[i] = tables.data[position];
  }
  return true;
}

bool crimp::runtime::lookUpNibbles(const DecodeJob &job) {
  // A line is one channel, or one element of every channel.
  const size_t count = job.layout.elementCount, stride = job.header.stride;
  const size_t channels = stride ? job.layout.channelCount : 1;
  const size_t step = job.layout.interleaved && channels > 1 ? stride : 0;
  const size_t line = step ? channels : count / channels;

  for (size_t i = 0, base = 0; i < count; base = step ? 0 : base + stride) {
    // Groups begin at a byte.
    const size_t end = i + line;
    if (i % 2 != 0) {
      if (!lookUpChecked(job, i, i + 1, base, step))
        return false;
      ++i;
      base += step;
    }

    const size_t room = base < job.tables.size ? job.tables.size - base : 0;
    size_t taken = end - i;
    if (room < kEntries && (step || taken < kMinForPairs))
      taken = 0;
    else if (step && taken > (room - kEntries) / step)
      taken = ((room - kEntries) / step) + 1;
    taken -= taken % kGroup;

    if (taken != 0) {
      const uint8_t *indices = job.stream.data + (i / 2);
      const uint8_t *table = job.tables.data + job.tables.size - room;
      if (step)
        lookUpAcrossTables(indices, table, step, job.output + i, taken);
      else if (room >= kEntries)
        lookUpInOneTable(indices, table, job.output + i, taken);
      else if (!lookUpPairs(indices, {table, room}, job.output + i, taken))
        return false;
      i += taken;
    }
    if (i != end && !lookUpChecked(job, i, end, base + (taken * step), step))
      return false;
    i = end;
  }
  return true;
}
