//===- DecodePrune.cpp - A bit mask over the values that were kept --------===//

#include "Decoders.h"
#include "SmallCode.h"
#include "Vectors.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

static CRIMP_INLINE DecodeStatus expand(const DecodeJob job, size_t size) {
  static constexpr uint8_t zero[sizeof(uint64_t)] = {};
  const auto *zeroPoints =
      reinterpret_cast<const uint8_t *>(job.layout.zeroPoints);

  // A line is one channel, or one element of every channel.
  const size_t count = job.layout.elementCount;
  const size_t channels = zeroPoints ? job.layout.channelCount : 1;
  const size_t step = job.layout.interleaved && channels > 1 ? 1 : 0;
  const size_t line = step ? channels : count / channels;

  const uint8_t *gap = zeroPoints ? zeroPoints : zero;
  Bytes kept = job.tables;
  uint8_t *output = job.output;
  for (size_t i = 0; i < count; gap = step ? zeroPoints : gap + 1) {
    for (const size_t end = i + line; i < end; ++i, gap += step) {
      const uint8_t *value = gap;
      if (job.stream.data[i / 8] & (0x80 >> (i % 8))) {
        if (kept.size < size)
          return DecodeStatus::TableTooShort;
        value = kept.data;
        kept = {value + size, kept.size - size};
      }
      copyElement(output, value, size);
    }
  }
  job.cursor->tableBytes += job.tables.size - kept.size;
  return DecodeStatus::Ok;
}

DecodeStatus crimp::runtime::decodePrune(const DecodeJob &job) {
  if (job.layout.zeroPoints && job.layout.elementSize != 1)
    return DecodeStatus::BadLayout;
  if (job.stream.size < (job.layout.elementCount + 7) / 8)
    return DecodeStatus::StreamTooShort;
  job.cursor->streamBits += job.layout.elementCount;
  if constexpr (kHasVectorPaths)
    if (job.layout.elementSize == 1 && mayUseVectors(job) && expandVectors(job))
      return DecodeStatus::Ok;
  return withElementSize<expand>(job);
}

CRIMP_END_SMALL_CODE
