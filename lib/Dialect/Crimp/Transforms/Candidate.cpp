//===- Candidate.cpp - The ways to encode one buffer ----------------------===//

#include "Candidate.h"

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Codec/Lut.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Runtime/Ancillary.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace crimp;

static int64_t getBufferBytes(size_t size, TargetAttr target) {
  return int64_t(llvm::alignTo(size + target.getCosts().getBufferBytes(),
                               target.getAlignment()));
}

int64_t crimp::getAncillaryBytes(size_t size, TargetAttr target) {
  return getBufferBytes(size, target) + target.getCosts().getTensorBytes();
}

/// The ancillary bytes that `target` stores for a LUT whose own take `size`.
static size_t getTableSize(size_t size, size_t elementSize, unsigned width,
                           TargetAttr target) {
  return target.getByteTables() && width != LutCode::kByteWidth
             ? elementSize * 256 * (8 / width)
             : size;
}

/// The coding that serves every one of `variants`, at the size of the largest.
static std::optional<Coding> measure(ArrayRef<ConstantOp> variants,
                                     const BufferTable &buffers,
                                     TargetAttr target, Codec codec,
                                     bool perChannel) {
  Coding coding{codec,        0,  perChannel,
                std::nullopt, {}, int64_t(variants.size())};
  SmallVector<LutCode, 1> codes;
  auto include = [&](EncodedSize size) {
    coding.size = {std::max(coding.size.stream, size.stream),
                   std::max(coding.size.ancillary, size.ancillary)};
  };
  for (ConstantOp constant : variants) {
    auto view = llvm::expectedToOptional(buffers.getView(constant, codec));
    if (!view || (perChannel && view->layout.channelCount == 1))
      return std::nullopt;
    if (const CodecInfo &info = getCodecInfo(codec); !info.indexesTables()) {
      auto size = llvm::expectedToOptional(info.measure(*view, {}));
      if (!size)
        return std::nullopt;
      include(*size);
      continue;
    }
    auto code = llvm::expectedToOptional(LutCode::build(
        *view, perChannel,
        target.getByteTables() ? LutCode::kByteWidth : LutCode::kMaxWidth));
    if (!code)
      return std::nullopt;
    coding.width = std::max(coding.width, code->getMinWidth());
    codes.push_back(std::move(*code));
  }
  if (codes.empty())
    return coding;

  // Where tables have a row for each byte, a small tensor gains from wide
  // indices.
  std::optional<Coding> best;
  size_t elementSize = llvm::divideCeil(
      ConstantOp(variants.front()).getType().getElementTypeBitWidth(), 8);
  for (; coding.width <= LutCode::kByteWidth; ++coding.width) {
    if (!target.supportsLutWidth(coding.width))
      continue;
    coding.size = {};
    for (const LutCode &code : codes)
      include(code.getSize(coding.width));
    coding.size.ancillary =
        getTableSize(coding.size.ancillary, elementSize, coding.width, target);
    if (!best || coding.size.total() < best->size.total())
      best = coding;
  }
  return best;
}

Candidate::Candidate(const AliasSet &aliases, const BufferTable &buffers,
                     TargetAttr target)
    : aliases(aliases),
      plainBytes(int64_t(BufferOp(aliases.buffer).getBytes().size())) {
  SmallVector<ConstantOp, 1> variants;
  DenseSet<std::pair<Type, Attribute>> seen;
  DenseSet<Type> elementTypes;
  for (ConstantOp constant : aliases.constants) {
    if (seen.insert({constant.getType(), constant.getChannelsAttr()}).second)
      variants.push_back(constant);
    elementTypes.insert(constant.getType().getElementType());
    for (Operation *user : llvm::SetVector<Operation *>(constant->user_begin(),
                                                        constant->user_end()))
      reads.push_back({user, constant});
    // An offset, a length, the suffix and a terminator come with each name.
    if (StringAttr name = getRecord(constant).getName())
      nameBytes += int64_t(llvm::alignTo(name.size() + 19, 4));
  }
  variantCount = int64_t(variants.size());

  auto offer = [&](Codec codec, bool perChannel) {
    if (auto coding = measure(variants, buffers, target, codec, perChannel))
      codings.push_back(*coding);
  };
  for (const ListedCodec &listed : listCodecs()) {
    auto codec = Codec(listed.number);
    if (!target.supports(codec))
      continue;
    if (!listed.info.sharesCodes()) {
      offer(codec, /*perChannel=*/false);
      if (listed.info.indexesTables())
        offer(codec, /*perChannel=*/true);
      continue;
    }
    // The size depends on who else uses the code, so the search measures it.
    auto view =
        llvm::expectedToOptional(buffers.getView(variants.front(), codec));
    if (view && elementTypes.size() == 1) {
      symbols = std::move(*view);
      histogram.emplace(symbols);
    }
  }
}

std::optional<Coding> Candidate::getHuffmanCoding(const HuffmanCode &code,
                                                  size_t table) const {
  std::optional<uint64_t> bits =
      histogram ? code.countBits(*histogram) : std::nullopt;
  if (!bits)
    return std::nullopt;
  return Coding{Codec::Huffman,
                0,
                false,
                table,
                {code.getStreamSize(symbols, *bits), 0},
                1};
}

SmallVector<Coding> Candidate::getPaletteCodings(size_t valueCount,
                                                 TargetAttr target) const {
  size_t count =
      ConstantOp(aliases.constants.front()).getType().getNumElements();
  size_t elementSize = plainBytes / count;
  size_t table = sizeof(runtime::AncillaryHeader) + (valueCount * elementSize);
  SmallVector<Coding> result;
  for (unsigned width = llvm::Log2_64_Ceil(valueCount);
       width <= LutCode::kByteWidth; ++width)
    if (target.supportsLutWidth(width))
      result.push_back({Codec::Lut,
                        width,
                        false,
                        std::nullopt,
                        {llvm::divideCeil(count * width, 8),
                         getTableSize(table, elementSize, width, target)},
                        variantCount});
  return result;
}

int64_t Candidate::getSaving(const Coding &coding, int64_t pieces,
                             TargetAttr target) const {
  CostsAttr costs = target.getCosts();
  // Each slice pads its stream to a word on its own.
  size_t stream = pieces == 1
                      ? coding.size.stream
                      : llvm::divideCeil(coding.size.stream, pieces) + 4;
  int64_t piece = coding.variants * getBufferBytes(stream, target);

  if (!coding.table) {
    // Slices divide up the values of their channels, but repeat a single table.
    size_t ancillary = coding.size.ancillary;
    if (pieces > 1 &&
        (coding.perChannel || getCodecInfo(coding.codec).storesElements))
      ancillary = llvm::divideCeil(ancillary, pieces) +
                  sizeof(runtime::AncillaryHeader);
    piece += coding.variants * getAncillaryBytes(ancillary, target);
  }

  // Each alias gains a stream, and each of its further readers a decoded copy.
  piece +=
      int64_t(reads.size()) * (costs.getTensorBytes() + costs.getPairBytes());
  int64_t names = coding.table ? nameBytes : 2 * nameBytes;
  return getBufferBytes(plainBytes, target) - (pieces * piece) - names;
}
