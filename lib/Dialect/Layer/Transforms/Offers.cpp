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
/// Of a Huffman root. The kernel takes two words from 25 bits.
constexpr std::array<unsigned, 5> kRootWidths = {0, 7, 8, 9, 10};

/// What `step` keeps in flash beside the weights that a codec may take.
static int64_t getParameterBytes(Operation *step, const BufferTable &buffers) {
  int64_t bytes =
      kStepBytes *
      std::max<int64_t>(isa<CopyOp>(step) ? step->getNumOperands() : 0, 1);
  for (Value operand :
       isa<ConvOp>(step) ? getActivations(step) : step->getOperands())
    bytes += int64_t(buffers.getBytes(getStorage(operand))
                         .value_or(ArrayRef<uint8_t>())
                         .size());
  if (auto conv = dyn_cast<ConvOp>(step))
    return bytes + (conv.getChannels() *
                    (conv.isDense() && llvm::all_equal(conv.getMultipliers())
                         ? 3
                         : kChannelBytes));
  for (StringRef name : {"table", "sources"})
    if (auto array = step->getAttrOfType<DenseArrayAttr>(name))
      bytes += int64_t(array.getRawData().size());
  return bytes;
}

namespace {
/// What the codecs make of one layer's weights.
struct Measured {
  int64_t plainBytes = 0;
  WeightOrder order = WeightOrder::Natural;
  std::optional<Histogram> histogram;
  EncodedSize packed;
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
  auto op = dyn_cast<ConvOp>(steps[step]);
  if (!op)
    return;
  const Kernel kernel = getKernel(op);
  ArrayRef<uint8_t> weights = *buffers.getBytes(op.getWeights());
  auto [rows, bytes, order] = layOutWeights(op, weights, kernel, processor);
  measured[step].order = order;
  measured[step].plainBytes = int64_t(bytes.size());
  if (weights.size() < kLeastEncodedWeights ||
      (kernel != Kernel::Conv && kernel != Kernel::Dense))
    return;
  measured[step].histogram.emplace(
      TensorView{bytes, {bytes.size(), 1, 1, 0, {}}});
  if (kernel == Kernel::Dense)
    measured[step].packed = llvm::cantFail(kFixedWidthCodec.measure(
        {weights, {weights.size(), 1, size_t(op.getChannels()), 0, {}}}, {}));
}

void Offerer::add(size_t step, Form form, int64_t weightBytes,
                  std::optional<size_t> table, double tableShare) {
  Operation *op = steps[step];
  form.order = measured[step].order;
  for (bool isStreamed : {false, true}) {
    form.isStreamed = isStreamed;
    offers.ofStep[step][isStreamed].push_back(
        {form, weightBytes + getParameterBytes(op, buffers),
         getScratchBytes(op, form),
         countInstructions(countWork(op, form, processor), processor),
         writesInOrder(op, form), table, tableShare});
  }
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
    if (stream >= own.plainBytes)
      continue;
    const double share =
        double(table.bytes * own.plainBytes) / double(shared.sum.getTotal());
    auto op = cast<ConvOp>(steps[step]);
    Form form{op.isDense() ? Kernel::DenseHuffman : Kernel::ConvHuffman, 0,
              false, links.count(stream, own.plainBytes)};
    // Each tile copies the layer's input anew, so small ones cost time.
    const int64_t whole = llvm::alignTo(op.getChannels(), 2);
    for (form.tile = 2;
         !op.isDense() && form.tile < std::min<int64_t>(whole, 256);
         form.tile *= 2)
      add(step, form, stream, offers.tables.size(), share);
    form.tile = op.isDense() ? 0 : whole;
    add(step, form, stream, offers.tables.size(), share);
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
    add(step, {getKernel(steps[step])}, own.plainBytes);
    bytes += double(offers.ofStep[step][0][0].flashBytes);
    instructions += offers.ofStep[step][0][0].instructions;
    if (own.histogram) {
      histograms.push_back(&*own.histogram);
      stepOfMember.push_back(step);
    }
    if (own.packed.stream != 0 &&
        int64_t(own.packed.total()) < own.plainBytes) {
      const int64_t exceptions =
          (int64_t(own.packed.ancillary - sizeof(runtime::AncillaryHeader)) -
           (3 * cast<ConvOp>(steps[step]).getChannels())) /
          2;
      add(step,
          {Kernel::DensePacked, 0, false, double(exceptions),
           double(own.packed.stream) / 4},
          int64_t(own.packed.total()));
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
  return std::move(offers);
}

Offers Offers::make(ArrayRef<Operation *> steps, const BufferTable &buffers,
                    Goal goal) {
  return Offerer(steps, buffers, getIsa(steps.front())).run(goal);
}
