//===- Decode.cpp - Choose a decoder from the ancillary header ------------===//

#include "Decoders.h"
#include "SmallCode.h"
#include "crimp/Runtime/FloatFormat.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

const char *crimp::runtime::describe(DecodeStatus status) {
  switch (status) {
  case DecodeStatus::Ok:
    return "no error";
  case DecodeStatus::BadHeader:
    return "the ancillary data is damaged or of an unknown version";
  case DecodeStatus::UnknownCodec:
    return "the codec is unknown";
  case DecodeStatus::BadLayout:
    return "the codec does not fit the tensor's type or channels";
  case DecodeStatus::StreamTooShort:
    return "the stream ends too early";
  case DecodeStatus::TableTooShort:
    return "the stream points past the end of its table";
  case DecodeStatus::BadStream:
    return "the stream is damaged";
  }
  return "unknown status";
}

size_t crimp::runtime::getGranule(Bytes ancillary) {
  if (ancillary.size == 0)
    return 0;
  auto type = DecodeType(ancillary.data[0]);
  if (type == DecodeType::Huffman)
    return 1;
  if (type == DecodeType::Float)
    return floats::kBlockSize;
  // So many indices, or bits of a mask, end with a byte.
  return type == DecodeType::Lut || type == DecodeType::Prune ? 8 : 0;
}

static DecodeStatus decodeFrom(Cursor &cursor, Bytes stream, Bytes ancillary,
                               const TensorLayout &layout, uint8_t *output,
                               Tuning tuning, TableCache *cache) {
  constexpr size_t headerSize = sizeof(AncillaryHeader);
  if (ancillary.size < headerSize)
    return DecodeStatus::BadHeader;
  if (layout.channelCount == 0 || layout.elementCount % layout.channelCount)
    return DecodeStatus::BadLayout;

  const size_t streamStart = cursor.streamBits / 8;
  const size_t tableStart = headerSize + cursor.tableBytes;
  DecodeJob job{load<AncillaryHeader>(ancillary.data, 0),
                {stream.data + streamStart, stream.size - streamStart},
                {ancillary.data + tableStart, ancillary.size - tableStart},
                layout,
                output,
                tuning,
                &cursor,
                cache};
  cursor.left -=
      cursor.left < layout.elementCount ? cursor.left : layout.elementCount;
  if (job.header.version != 1 || job.header.codecVersion != 1)
    return DecodeStatus::BadHeader;
  switch (job.header.type) {
#define CRIMP_CODEC(NAME, NUMBER, TEXT)                                        \
  case DecodeType::NAME:                                                       \
    return decode##NAME(job);
#define CRIMP_HOST_CODEC(NAME, NUMBER, TEXT)
#include "crimp/Runtime/Codecs.def"
  }
  return DecodeStatus::UnknownCodec;
}

DecodeStatus crimp::runtime::decodePart(Bytes stream, Bytes ancillary,
                                        const TensorLayout &part,
                                        Cursor &cursor, uint8_t *output,
                                        TableCache *cache) {
  return decodeFrom(cursor, stream, ancillary, part, output, Tuning::Vector,
                    cache);
}

DecodeStatus crimp::runtime::decode(Bytes stream, Bytes ancillary,
                                    const TensorLayout &layout,
                                    uint8_t *output) {
  return decode(stream, ancillary, layout, output, Tuning::Vector);
}

DecodeStatus crimp::runtime::decode(Bytes stream, Bytes ancillary,
                                    const TensorLayout &layout, uint8_t *output,
                                    Tuning tuning) {
  Cursor start;
  return decodeFrom(start, stream, ancillary, layout, output, tuning, nullptr);
}

CRIMP_END_SMALL_CODE
