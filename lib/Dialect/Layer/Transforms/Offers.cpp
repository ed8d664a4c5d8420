//===- Offers.cpp - The ways to compute each layer ------------------------===//

#include "Offers.h"

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Codec/TableSharing.h"
#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// About what a layer's description and its call take.
constexpr int64_t kStepBytes = 88;
constexpr int64_t kChannelBytes = 9;
/// No codec repays its header on fewer.
constexpr size_t kLeastEncodedWeights = 256;
/// From so many plain bytes on, narrow weights repay their decoder.
constexpr int64_t kLeastKeptNarrow = 4096;
/// The weights between two places at which an embedding's stream is entered.
constexpr int64_t kEntrySpacing = 64;
/// Of a Huffman root. The kernel takes two words from 25 bits.
constexpr std::array<unsigned, 5> kRootWidths = {0, 7, 8, 9, 10};

/// What `step` keeps in flash beside the weights that a codec may take.
static int64_t getParameterBytes(Operation *step, const BufferTable &buffers) {
  int64_t bytes =
      kStepBytes *
      std::max<int64_t>(isa<CopyOp>(step) ? step->getNumOperands() : 0, 1);
  for (Value operand : isa<WeightedOpInterface>(step) ? getActivations(step)
                                                      : step->getOperands())
    bytes += int64_t(buffers.getBytes(getStorage(operand))
                         .value_or(ArrayRef<uint8_t>())
                         .size());
  if (auto conv = dyn_cast<ConvOp>(step))
    return bytes + (conv.getChannels() *
                    (conv.isDense() && llvm::all_equal(conv.getMultipliers())
                         ? 3
                         : kChannelBytes));
  for (StringRef name : {"table", "sources", "bias", "scales", "multipliers"})
    if (auto array = step->getAttrOfType<DenseArrayAttr>(name))
      bytes += int64_t(array.getRawData().size());
  return bytes;
}

namespace {
/// What the codecs make of one layer's weights.
struct Measured {
  int64_t plainBytes = 0;
  WeightOrder order = WeightOrder::Natural;
  /// The kernel for a Huffman code, and what that would code.
  Kernel decoding = Kernel::Copy;
  std::optional<Histogram> histogram;
  /// Coded floats only: the plane before any Huffman code, and what stays raw.
  int64_t planeBytes = 0;
  int64_t restBytes = 0;
  EncodedSize packed;
  /// Whether the model may hold them in fewer bits than plain ones have.
  bool isNarrow = false;
};

class Offerer {
public:
  Offerer(ArrayRef<Operation *> steps, const BufferTable &buffers,
          Isa processor)
      : steps(steps), buffers(buffers), processor(processor),
        measured(steps.size()) {
    offers.ofStep.resize(steps.size());
  }

  Offers run(Goal goal) &&;

private:
  void measure(size_t step);
  void add(size_t step, Form form, int64_t weightBytes,
           std::optional<size_t> table = std::nullopt, double tableShare = 0);
  /// Adds `form` with each tile that its kernel takes.
  void addTiles(size_t step, Form form, int64_t weightBytes,
                std::optional<size_t> table = std::nullopt,
                double tableShare = 0);
  void addOthers(size_t step);
  void addHuffman(const SharedCode &shared, ArrayRef<size_t> stepOfMember,
                  double bytesPerLink);

  ArrayRef<Operation *> steps;
  const BufferTable &buffers;
  Isa processor;
  std::vector<Measured> measured;
  Offers offers;
};
} // namespace

void Offerer::measure(size_t step) {
  auto op = dyn_cast<WeightedOpInterface>(steps[step]);
  if (!op)
    return;
  Measured &own = measured[step];
  const Kernel kernel = getKernel(op);
  ArrayRef<uint8_t> weights = *buffers.getBytes(op.getWeights());
  LaidOutWeights laidOut = layOutWeights(op, weights, kernel, processor);
  own.order = laidOut.order;
  own.plainBytes = int64_t(laidOut.bytes.size());
  std::optional<Kernel> decoding = getDecodingKernel(op, kernel);
  if (weights.size() < kLeastEncodedWeights || !decoding)
    return;
  own.decoding = *decoding;
  if (holdsFloats(op.getWeights())) {
    splitFloats(laidOut);
    own.planeBytes = int64_t(laidOut.bytes.size());
    own.restBytes = int64_t(laidOut.rest.size());
    own.isNarrow = own.restBytes <= own.planeBytes;
  } else {
    own.isNarrow = llvm::all_of(
        weights, [](uint8_t weight) { return llvm::isInt<4>(int8_t(weight)); });
  }
  own.histogram.emplace(
      TensorView{laidOut.bytes, {laidOut.bytes.size(), 1, 1, 0, {}}});
  if (kernel == Kernel::Dense)
    own.packed = llvm::cantFail(kFixedWidthCodec.measure(
        {weights, {weights.size(), 1, size_t(laidOut.rows), 0, {}}}, {}));
}

void Offerer::add(size_t step, Form form, int64_t weightBytes,
                  std::optional<size_t> table, double tableShare) {
  Operation *op = steps[step];
  form.order = measured[step].order;
  form.hasHuffmanCode = table.has_value();
  for (bool isStreamed : {false, true}) {
    form.isStreamed = isStreamed;
    offers.ofStep[step][isStreamed].push_back(
        {form, weightBytes + getParameterBytes(op, buffers),
         getScratchBytes(op, form),
         countInstructions(countWork(op, form, processor), processor),
         writesInOrder(op, form), table, tableShare});
  }
}

void Offerer::addTiles(size_t step, Form form, int64_t weightBytes,
                       std::optional<size_t> table, double tableShare) {
  ArrayRef<int64_t> shape = getShape(steps[step]->getResult(0));
  if (auto embedding = dyn_cast<EmbeddingOp>(steps[step]); embedding && table) {
    form.tile = llvm::divideCeil(kEntrySpacing, shape[1]);
    weightBytes +=
        4 * int64_t(llvm::divideCeil(embedding.getRows(), form.tile));
  } else if (llvm::is_contained({Kernel::ConvHuffman, Kernel::Conv16Huffman,
                                 Kernel::FloatConvCoded},
                                form.kernel)) {
    // Each tile goes over the layer's input anew, so small ones cost time.
    const int64_t least = form.kernel == Kernel::ConvHuffman ? 2 : 4;
    const int64_t whole = std::min<int64_t>(llvm::alignTo(shape[3], least),
                                            kLargestSide & -least);
    for (form.tile = least; form.tile < std::min<int64_t>(whole, 256);
         form.tile *= 2)
      add(step, form, weightBytes, table, tableShare);
    form.tile = whole;
  }
  add(step, form, weightBytes, table, tableShare);
}

/// Those with neither plain weights nor a Huffman code.
void Offerer::addOthers(size_t step) {
  const Measured &own = measured[step];
  if (own.planeBytes != 0 && own.planeBytes + own.restBytes < own.plainBytes)
    addTiles(step, {own.decoding}, own.planeBytes + own.restBytes);
  if (own.packed.stream == 0 || int64_t(own.packed.total()) >= own.plainBytes)
    return;
  const int64_t exceptions =
      (int64_t(own.packed.ancillary - sizeof(runtime::AncillaryHeader)) -
       (3 * cast<ConvOp>(steps[step]).getChannels())) /
      2;
  add(step,
      {Kernel::DensePacked, 0, false, double(exceptions),
       double(own.packed.stream) / 4},
      int64_t(own.packed.total()));
}

void Offerer::addHuffman(const SharedCode &shared,
                         ArrayRef<size_t> stepOfMember, double bytesPerLink) {
  auto getStreamBytes = [](const HuffmanCode &code,
                           const Histogram &histogram) {
    return int64_t(llvm::divideCeil(code.countBits(histogram).value_or(0), 8)) +
           8;
  };
  std::optional<HuffmanCode> best;
  Offers::Table table{};
  double least = std::numeric_limits<double>::infinity();
  for (unsigned rootWidth : kRootWidths) {
    HuffmanCode code(shared.sum, rootWidth);
    const int64_t stream = getStreamBytes(code, shared.sum);
    double cost = double(stream + code.getAncillarySize()) +
                  (bytesPerLink * LinkEstimate(code.encodeAncillary())
                                      .count(stream, shared.sum.getTotal()));
    if (cost < least)
      std::tie(least, table, best) = std::tuple(
          cost, Offers::Table{rootWidth, int64_t(code.getAncillarySize())},
          code);
  }

  LinkEstimate links(best->encodeAncillary());
  for (size_t member : shared.members) {
    const size_t step = stepOfMember[member];
    const Measured &own = measured[step];
    const int64_t stream = getStreamBytes(*best, *own.histogram);
    const auto count = int64_t(own.histogram->getTotal());
    if (stream < count)
      addTiles(step, {own.decoding, 0, false, links.count(stream, count)},
               stream + own.restBytes, offers.tables.size(),
               double(table.bytes * count) / double(shared.sum.getTotal()));
  }
  offers.tables.push_back(table);
}

Offers Offerer::run(Goal goal) && {
  parallelFor(steps.front()->getContext(), 0, steps.size(),
              [&](size_t step) { measure(step); });
  SmallVector<const Histogram *> histograms;
  SmallVector<size_t> stepOfMember;
  double bytes = 0, instructions = 1;
  for (auto [step, own] : llvm::enumerate(measured)) {
    addTiles(step, {getKernel(steps[step])}, own.plainBytes);
    addOthers(step);
    bytes += double(offers.ofStep[step][0][0].flashBytes);
    instructions += offers.ofStep[step][0][0].instructions;
    if (own.histogram) {
      histograms.push_back(&*own.histogram);
      stepOfMember.push_back(step);
    }
  }

  const double linkInstructions =
      countInstructions(Work{Kernel::Decode, {0, 1}}, processor);
  const double bytesPerLink =
      goal == Goal::Size
          ? 0
          : kWorthOfTime * linkInstructions * bytes / instructions;
  for (const SharedCode &shared :
       shareTables(histograms, /*tableOverhead=*/goal == Goal::Size ? 0 : 512))
    addHuffman(shared, stepOfMember, bytesPerLink);
  // Plain weights would be faster, but much larger than in the model itself.
  for (auto [own, lists] : llvm::zip_equal(measured, offers.ofStep))
    for (SmallVector<Offer, 1> &list : lists)
      if (Kernel plain = list.front().form.kernel;
          goal == Goal::Balanced && own.isNarrow &&
          own.plainBytes >= kLeastKeptNarrow &&
          list.back().form.kernel != plain)
        list.erase(list.begin());
  return std::move(offers);
}

Offers Offers::make(ArrayRef<Operation *> steps, const BufferTable &buffers,
                    Goal goal) {
  return Offerer(steps, buffers, getIsa(steps.front())).run(goal);
}
