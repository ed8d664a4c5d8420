//===- SliceCodings.cpp - A table for each slice of a layer ---------------===//

#include "Candidate.h"
#include "crimp/Codec/Lut.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace crimp;

/// More slices than this cost more in records than their tables could gain.
constexpr int64_t kMostOwnTables = 32;
/// About what a Huffman table takes for each of its values.
constexpr double kTableBytesPerValue = 2.5;

SmallVector<Slicing> Candidate::getSlicings() const {
  SmallVector<Slicing> slicings = {Slicing()};
  int64_t channels = sliceableChannels;
  for (int64_t count = 2; count <= std::min<int64_t>(channels / 2, 256);
       count += 1 + (count / 12)) {
    int64_t slice = llvm::divideCeilSigned(channels, count);
    if (slice != slicings.back().slice)
      slicings.push_back({channels, slice});
  }
  return slicings;
}

static SmallVector<TensorView> cut(const TensorView &tensor, Slicing slicing) {
  size_t rowElements = tensor.layout.elementCount / slicing.channels;
  size_t rowBytes = rowElements * tensor.layout.elementSize;
  return llvm::map_to_vector(llvm::seq(slicing.getCount()), [&](int64_t piece) {
    size_t rows = slicing.getSize(piece);
    return TensorView{
        tensor.bytes.slice(piece * slicing.slice * rowBytes, rows * rowBytes),
        {rows * rowElements, tensor.layout.elementSize, 1, 0, {}}};
  });
}

llvm::Expected<EncodedSize> crimp::measureSlices(const TensorView &tensor,
                                                 Slicing slicing, Codec codec,
                                                 CodecOptions options) {
  EncodedSize sum;
  for (const TensorView &slice : cut(tensor, slicing)) {
    llvm::Expected<EncodedSize> size =
        getCodecInfo(codec).measure(slice, options);
    if (!size)
      return size.takeError();
    sum = {sum.stream + size->stream, sum.ancillary + size->ancillary};
  }
  return sum;
}

/// The index that serves every slice; nothing unless it is under `toBeat`.
static std::optional<unsigned> findWidth(const TensorView &tensor,
                                         Slicing slicing, unsigned toBeat) {
  unsigned width = 0;
  for (const TensorView &slice : cut(tensor, slicing)) {
    auto code = llvm::expectedToOptional(LutCode::build(slice, false));
    if (!code || code->getMinWidth() >= toBeat)
      return std::nullopt;
    width = std::max(width, code->getMinWidth());
  }
  return width;
}

static double estimateHuffmanBytes(const Histogram &histogram,
                                   TargetAttr target) {
  // No code word is shorter than a bit.
  double bits =
      histogram.getBins().size() > 1
          ? std::max(histogram.getEntropyBits(), double(histogram.getTotal()))
          : 0;
  return (bits / 8) +
         double(getAncillaryBytes(
             size_t(kTableBytesPerValue * double(histogram.getBins().size())),
             target));
}

/// The slicing whose own Huffman tables promise most, if any beats the whole.
static std::optional<Slicing> findHuffmanSlicing(const Candidate &candidate,
                                                 ArrayRef<Slicing> slicings,
                                                 TargetAttr target) {
  const double whole = estimateHuffmanBytes(*candidate.histogram, target);
  // If the finest slices are no more predictable, then neither are others.
  double finestBits = 0;
  for (const TensorView &slice : cut(candidate.symbols, slicings.back()))
    finestBits += Histogram(slice).getEntropyBits();
  constexpr double recordBytes = 256;
  if ((candidate.histogram->getEntropyBits() - finestBits) / 8 <
      (0.02 * whole) + recordBytes)
    return std::nullopt;

  std::optional<Slicing> best;
  double least = whole;
  for (Slicing slicing : slicings) {
    double bytes = recordBytes * double(slicing.getCount() - 1);
    for (const TensorView &slice : cut(candidate.symbols, slicing))
      bytes += estimateHuffmanBytes(Histogram(slice), target);
    if (bytes < least)
      std::tie(least, best) = std::pair(bytes, slicing);
  }
  return best;
}

void Candidate::addCodingsBySlice(const BufferTable &buffers,
                                  TargetAttr target) {
  SmallVector<Slicing> slicings =
      llvm::filter_to_vector(getSlicings(), [](Slicing slicing) {
        return slicing.getCount() > 1 && slicing.getCount() <= kMostOwnTables;
      });
  if (slicings.empty())
    return;
  auto add = [&](const TensorView &tensor, Slicing slicing, Codec codec,
                 unsigned width) {
    EncodedSize size =
        llvm::cantFail(measureSlices(tensor, slicing, codec, {width, false}));
    size.ancillary = llvm::divideCeil(size.ancillary, slicing.getCount());
    codings.push_back({codec, width, false, std::nullopt, size, 1, 0, slicing});
  };

  auto view = llvm::expectedToOptional(
      buffers.getView(aliases.constants.front(), Codec::Lut));
  if (view && target.supports(Codec::Lut)) {
    // More slices are worth their records only for a narrower index.
    unsigned narrowest =
        findWidth(*view, {sliceableChannels, sliceableChannels},
                  LutCode::kByteWidth)
            .value_or(LutCode::kByteWidth);
    for (Slicing slicing : slicings)
      if (std::optional<unsigned> width = findWidth(*view, slicing, narrowest))
        add(*view, slicing, Codec::Lut, narrowest = *width);
  }
  if (!histogram)
    return;
  if (std::optional<Slicing> slicing =
          findHuffmanSlicing(*this, slicings, target)) {
    add(symbols, *slicing, Codec::Huffman, 0);
    for (const TensorView &slice : cut(symbols, *slicing)) {
      Encoded encoded =
          llvm::cantFail(getCodecInfo(Codec::Huffman).encode(slice, {}));
      codings.back().links +=
          LinkEstimate(encoded.ancillary)
              .count(encoded.stream.size(), slice.layout.elementCount);
    }
  }
}
