//===- Prune.cpp - A bit mask over the values that are kept ---------------===//

#include "crimp/Codec/Prune.h"

#include "Writers.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace crimp;

/// Calls `visit(value, isKept)` on each element.
template <typename Visit>
static void forEachElement(const TensorView &tensor, Visit visit) {
  const ElementLayout &layout = tensor.layout;
  runtime::ChannelCursor cursor(layout.forRuntime());
  for (size_t i = 0; i < layout.elementCount; ++i, cursor.advance()) {
    uint8_t zero =
        layout.zeroPoints.empty() ? 0 : layout.zeroPoints[cursor.channel()];
    visit(tensor[i], tensor[i] != zero);
  }
}

static size_t getMaskSize(const TensorView &tensor) {
  return llvm::divideCeil(tensor.layout.elementCount, 8);
}

EncodedSize crimp::getPrunedSize(const TensorView &tensor) {
  size_t kept = 0;
  // The planner asks this of every tensor, so the usual kind has a vector loop.
  if (tensor.layout.elementSize == 1 && tensor.layout.zeroPoints.empty())
    kept = llvm::count_if(tensor.bytes.take_front(tensor.layout.elementCount),
                          [](uint8_t byte) { return byte != 0; });
  else
    forEachElement(tensor, [&](uint64_t, bool isKept) { kept += isKept; });
  return {getMaskSize(tensor), sizeof(runtime::AncillaryHeader) +
                                   (kept * tensor.layout.elementSize)};
}

Encoded crimp::encodePruned(const TensorView &tensor) {
  runtime::AncillaryHeader header;
  header.type = runtime::DecodeType::Prune;
  std::vector<uint8_t> ancillary = startAncillary(header);
  BitWriter mask(getMaskSize(tensor));
  forEachElement(tensor, [&](uint64_t value, bool isKept) {
    mask.write(isKept, 1);
    if (isKept)
      appendLittleEndian(ancillary, value, tensor.layout.elementSize);
  });
  return {std::move(mask).finish(), std::move(ancillary)};
}

constexpr CodecInfo crimp::kPruneCodec = [] {
  CodecInfo codec;
  codec.measure = [](const TensorView &tensor, CodecOptions) {
    return llvm::Expected<EncodedSize>(getPrunedSize(tensor));
  };
  codec.encode = [](const TensorView &tensor, CodecOptions) {
    return llvm::Expected<Encoded>(encodePruned(tensor));
  };
  codec.needs = CodecInfo::Needs::ZeroPoints;
  codec.pace = CodecInfo::Pace::Mask;
  codec.storesElements = true;
  codec.specName = "pruning";
  return codec;
}();
