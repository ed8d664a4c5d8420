//===- DecodePrune.cpp - A bit mask over the values that were kept --------===//

#include "Decoders.h"

using namespace crimp::runtime;

template <typename T>
static DecodeStatus expand(const DecodeJob job) {
  const size_t valueCount = job.tables.size / sizeof(T);
  const int8_t *zeroPoints = job.layout.zeroPoints;
  size_t used = 0;
  ChannelCursor cursor(job.layout);
  for (size_t i = 0; i < job.layout.elementCount; ++i, cursor.advance()) {
    T value = zeroPoints ? T(uint8_t(zeroPoints[cursor.channel()])) : T();
    if (job.stream.data[i / 8] & (0x80 >> (i % 8))) {
      if (used == valueCount)
        return DecodeStatus::TableTooShort;
      value = load<T>(job.tables.data, used++);
    }
    store(job.output, i, value);
  }
  return DecodeStatus::Ok;
}

DecodeStatus crimp::runtime::decodePrune(const DecodeJob &job) {
  if (job.layout.zeroPoints && job.layout.elementSize != 1)
    return DecodeStatus::BadLayout;
  if (job.stream.size < (job.layout.elementCount + 7) / 8)
    return DecodeStatus::StreamTooShort;
  return withElementType(job.layout.elementSize, [&](auto zero) {
    return expand<decltype(zero)>(job);
  });
}
