//===- encode-records.cpp - Give each record its stream and tables --------===//
//
// usage: crimp-encode-records CODEC <PLAIN >ENCODED
//
//===----------------------------------------------------------------------===//

#include "Records.h"
#include "crimp/Codec/Float.h"
#include "crimp/Codec/Huffman.h"
#include "crimp/Codec/Lut.h"
#include "crimp/Codec/Prune.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

using namespace crimp;
using namespace crimp::bench;

static const llvm::ExitOnError check("crimp-encode-records: ");

static llvm::Expected<Encoded> encode(llvm::StringRef codec,
                                      const TensorView &tensor) {
  if (codec == "lut4")
    return check(LutCode::build(tensor, /*perChannel=*/true, 4)).encode(4);
  if (codec == "prune")
    return encodePruned(tensor);
  if (codec == "float")
    return encodeFloat(tensor);
  if (codec != "huffman")
    return llvm::createStringError("name huffman, lut4, prune or float");
  HuffmanCode code((Histogram(tensor)));
  return Encoded{code.encodeStream(tensor), code.encodeAncillary()};
}

static void writePadded(const void *data, size_t size) {
  llvm::outs().write(static_cast<const char *>(data), size);
  llvm::outs().write_zeros(-size % kRecordAlignment);
}

static void writeEncoded(llvm::StringRef codec, const Record &record) {
  const runtime::TensorLayout &layout = record.layout;
  TensorView tensor{
      {record.elements.data, record.elements.size},
      {layout.elementCount,
       layout.elementSize,
       layout.channelCount,
       layout.interleaved,
       {layout.zeroPoints, layout.zeroPoints + record.zeroPoints.size}}};
  auto [stream, ancillary] = check(encode(codec, tensor));

  RecordHeader header{uint32_t(layout.elementCount),
                      uint32_t(layout.elementSize),
                      uint32_t(layout.channelCount),
                      layout.interleaved,
                      {uint32_t(record.elements.size),
                       uint32_t(record.zeroPoints.size),
                       uint32_t(stream.size()), uint32_t(ancillary.size())}};
  writePadded(&header, sizeof(header));
  writePadded(record.elements.data, record.elements.size);
  writePadded(record.zeroPoints.data, record.zeroPoints.size);
  writePadded(stream.data(), stream.size());
  writePadded(ancillary.data(), ancillary.size());
}

int main(int argc, char **argv) {
  auto input = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()));
  llvm::StringRef bytes = input->getBuffer();
  for (const uint8_t *next = bytes.bytes_begin(); next < bytes.bytes_end();)
    writeEncoded(argc == 2 ? argv[1] : "", Record(next));
}
