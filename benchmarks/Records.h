//===- Records.h - The files of tensors that benchmarks read ----*- C++ -*-===//
//
// A file is a list of records, and benchmarks/decoder_cases.py writes it. Each
// is a header and four arrays, each padded to 16 bytes. Freestanding.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_BENCHMARKS_RECORDS_H
#define CRIMP_BENCHMARKS_RECORDS_H

#include "crimp/Runtime/Decode.h"

namespace crimp::bench {

constexpr size_t kRecordAlignment = 16;

struct RecordHeader {
  uint32_t elementCount, elementSize, channelCount, interleaved;
  uint32_t sizes[4];
};

struct Record {
  runtime::TensorLayout layout;
  runtime::Bytes elements, zeroPoints, stream, ancillary;

  /// Reads the record at `next`, and moves past it.
  explicit Record(const uint8_t *&next) {
    RecordHeader header;
    __builtin_memcpy(&header, next, sizeof(header));
    next += sizeof(header);
    runtime::Bytes *arrays[] = {&elements, &zeroPoints, &stream, &ancillary};
    for (size_t i = 0; i < 4; ++i) {
      *arrays[i] = {header.sizes[i] ? next : nullptr, header.sizes[i]};
      next += (header.sizes[i] + kRecordAlignment - 1) & -kRecordAlignment;
    }
    layout = {header.elementCount, header.elementSize, header.channelCount,
              header.interleaved != 0,
              reinterpret_cast<const int8_t *>(zeroPoints.data)};
  }

  bool decode(uint8_t *output) const {
    return runtime::decode(stream, ancillary, layout, output) ==
           runtime::DecodeStatus::Ok;
  }
  bool matches(const uint8_t *output) const {
    return __builtin_memcmp(output, elements.data, elements.size) == 0;
  }
};

} // namespace crimp::bench

#endif // CRIMP_BENCHMARKS_RECORDS_H
