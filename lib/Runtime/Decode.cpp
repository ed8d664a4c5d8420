//===- Decode.cpp - Choose a decoder from the ancillary header ------------===//

#include "Decoders.h"
#include "SmallCode.h"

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

DecodeStatus crimp::runtime::decode(Bytes stream, Bytes ancillary,
                                    const TensorLayout &layout,
                                    uint8_t *output) {
  return decode(stream, ancillary, layout, output, Tuning::Vector);
}

DecodeStatus crimp::runtime::decode(Bytes stream, Bytes ancillary,
                                    const TensorLayout &layout, uint8_t *output,
                                    Tuning tuning) {
  constexpr size_t headerSize = sizeof(AncillaryHeader);
  if (ancillary.size < headerSize)
    return DecodeStatus::BadHeader;
  if (layout.channelCount == 0 || layout.elementCount % layout.channelCount)
    return DecodeStatus::BadLayout;

  DecodeJob job{load<AncillaryHeader>(ancillary.data, 0),
                stream,
                {ancillary.data + headerSize, ancillary.size - headerSize},
                layout,
                output,
                tuning};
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

CRIMP_END_SMALL_CODE
