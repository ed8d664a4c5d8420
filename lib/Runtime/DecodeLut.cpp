//===- DecodeLut.cpp - Fixed-width indices into value tables --------------===//

#include "Decoders.h"

using namespace crimp::runtime;

template <typename T>
static DecodeStatus lookUp(const DecodeJob job, unsigned width) {
  const size_t tableSize = job.tables.size / sizeof(T);
  BitReader bits(job.stream);
  ChannelCursor cursor(job.layout);
  for (size_t i = 0; i < job.layout.elementCount; ++i, cursor.advance()) {
    if (!bits.fill(width))
      return DecodeStatus::StreamTooShort;
    size_t position = (cursor.channel() * job.header.stride) + bits.peek(width);
    bits.skip(width);
    if (position >= tableSize)
      return DecodeStatus::TableTooShort;
    store(job.output, i, load<T>(job.tables.data, position));
  }
  return DecodeStatus::Ok;
}

DecodeStatus crimp::runtime::decodeLut(const DecodeJob &job) {
  unsigned width = getLutWidth(job.header.parameters);
  if (width == 0)
    return DecodeStatus::BadHeader;
  return withElementType(job.layout.elementSize, [&](auto zero) {
    return lookUp<decltype(zero)>(job, width);
  });
}
