//===- Codec.cpp - The list of codecs, and decoding -----------------------===//

#include "crimp/Codec/Codec.h"

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Host/Limits.h"
#include "llvm/Support/MathExtras.h"

using namespace crimp;

llvm::ArrayRef<ListedCodec> crimp::listCodecs() {
  static constexpr ListedCodec codecs[] = {
#define CRIMP_CODEC(NAME, NUMBER, TEXT)                                        \
  {runtime::DecodeType(NUMBER), TEXT, k##NAME##Codec},
#include "crimp/Runtime/Codecs.def"
  };
  return codecs;
}

llvm::Expected<std::vector<uint8_t>>
crimp::decode(llvm::ArrayRef<uint8_t> stream, llvm::ArrayRef<uint8_t> ancillary,
              const ElementLayout &layout) {
  // A one-symbol Huffman stream has no length to check a claimed size against.
  if (llvm::SaturatingMultiply(layout.elementCount, layout.elementSize) >
      kMaxDecodedBytes)
    return llvm::createStringError("it would decode to 2 GiB or more");

  for (const ListedCodec &codec : listCodecs())
    if (codec.info.decode && !ancillary.empty() &&
        ancillary.front() == uint8_t(codec.number))
      return codec.info.decode(stream, ancillary, layout);

  std::vector<uint8_t> output(layout.elementCount * layout.elementSize);
  runtime::DecodeStatus status = runtime::decode(
      {stream.data(), stream.size()}, {ancillary.data(), ancillary.size()},
      layout.forRuntime(), output.data());
  if (status != runtime::DecodeStatus::Ok)
    return llvm::createStringError(runtime::describe(status));
  return output;
}
