//===- DecodeLut.cpp - Fixed-width indices into value tables --------------===//

#include "Decoders.h"
#include "SmallCode.h"
#include "Vectors.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

static CRIMP_INLINE DecodeStatus lookUp(const DecodeJob job, size_t size) {
  const unsigned width = getLutWidth(job.header.parameters);
  const size_t tableSize = job.tables.size / size;
  uint8_t *output = job.output;
  BitReader bits(job.stream);
  ChannelCursor cursor(job.layout);
  for (size_t i = 0; i < job.layout.elementCount; ++i, cursor.advance()) {
    if (!bits.fill(width))
      return DecodeStatus::StreamTooShort;
    size_t position = (cursor.channel() * job.header.stride) + bits.peek(width);
    bits.skip(width);
    if (position >= tableSize)
      return DecodeStatus::TableTooShort;
    copyElement(output, job.tables.data + (position * size), size);
  }
  return DecodeStatus::Ok;
}

static bool lookUpTuned(const DecodeJob &job, unsigned width) {
  const size_t count = job.layout.elementCount;
  if (job.tuning == Tuning::Plain || job.layout.elementSize != 1 ||
      count > SIZE_MAX / 16 || job.stream.size < ((count * width) + 7) / 8)
    return false;
  if constexpr (kHasVectorPaths)
    if (mayUseVectors(job) && lookUpVectors(job, width))
      return true;
  return width == 4 && lookUpNibbles(job);
}

DecodeStatus crimp::runtime::decodeLut(const DecodeJob &job) {
  unsigned width = getLutWidth(job.header.parameters);
  if (width == 0)
    return DecodeStatus::BadHeader;
  const DecodeStatus status =
      lookUpTuned(job, width) ? DecodeStatus::Ok : withElementSize<lookUp>(job);
  if (status == DecodeStatus::Ok)
    job.cursor->streamBits += job.layout.elementCount * width;
  return status;
}

CRIMP_END_SMALL_CODE
