//===- Palettize.cpp - Give float weights a few distinct values -----------===//
//
// Each buffer's palettes are found once, with their errors and their encoded
// sizes. A price then only has to pick among them.
//
//===----------------------------------------------------------------------===//

#include "Candidate.h"
#include "crimp/Codec/Allocation.h"
#include "crimp/Codec/KMeans.h"
#include "crimp/Codec/Lut.h"
#include "crimp/Codec/Palette.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Transforms/Approximation.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Threading.h"

namespace crimp {
#define GEN_PASS_DEF_PALETTIZEPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// A shorter vector is taken for a bias or a scale, which costs few bytes and
/// whose every error shifts a whole channel.
constexpr int64_t kLeastVectorSize = int64_t{1} << 16;
/// The points that k-means may take for a whole model, which sets its time, and
/// the fewest that one tensor is cut down to.
constexpr size_t kModelPoints = size_t{1} << 21;
constexpr size_t kLeastPoints = size_t{1} << 11;

namespace {
struct Offer {
  Palette palette;
  /// Over the lossless encoding.
  int64_t savedBytes = 0;
  /// Made on first use. A context never frees them, so prices share them.
  ElementsAttr data;
};

/// A buffer that may be changed.
struct Weight {
  AliasSet aliases;
  FloatArray elements;
  TensorSet tensors;
  /// In order of rising saving.
  std::vector<Offer> offers;
};
} // namespace

static bool isWeight(ConstantOp constant, BufferOp buffer, TargetAttr target) {
  RankedTensorType type = constant.getType();
  if (!isa<Float32Type, Float16Type, BFloat16Type>(type.getElementType()) ||
      whyNotEncodable(constant, buffer, target) || isUnread(constant) ||
      getByteSize(type) != int64_t(buffer.getSize()) ||
      llvm::any_of(constant->getUsers(), llvm::IsaPred<func::ReturnOp>))
    return false;
  auto isLong = [](int64_t size) { return size > 1; };
  return llvm::count_if(type.getShape(), isLong) > 1 ||
         type.getNumElements() >= kLeastVectorSize;
}

static std::vector<Weight>
collectWeights(ModuleOp module, const BufferTable &buffers, TargetAttr target) {
  DenseMap<Operation *, int64_t> positions;
  for (auto function : module.getOps<func::FuncOp>())
    positions.try_emplace(function, positions.size());

  std::vector<Weight> weights;
  for (AliasSet &set : collectAliasSets(module, buffers)) {
    Type element = set.constants.front().getType().getElementType();
    if (set.otherUser || !llvm::all_of(set.constants, [&](ConstantOp alias) {
          return alias.getType().getElementType() == element &&
                 isWeight(alias, set.buffer, target);
        }))
      continue;
    TensorSet tensors;
    for (ConstantOp alias : set.constants)
      if (std::optional<int64_t> index = getRecord(alias).getIndex())
        tensors.emplace(
            positions.lookup(alias->getParentOfType<func::FuncOp>()), *index);
    FloatArray elements{set.buffer.getBytes(),
                        &cast<FloatType>(element).getFloatSemantics()};
    weights.push_back({std::move(set), elements, std::move(tensors), {}});
  }
  return weights;
}

/// The points that k-means may take for each of `weights`.
static size_t sharePoints(ArrayRef<Weight> weights) {
  size_t limit = KMeansOptions().maxPoints;
  for (; limit > kLeastPoints; limit /= 2) {
    size_t total = 0;
    for (const Weight &weight : weights)
      total += std::min(weight.elements.size(), limit);
    if (total <= kModelPoints)
      break;
  }
  return limit;
}

/// Offers each palette that encodes smaller than all that have more values.
static void findOffers(Weight &weight, const BufferTable &buffers,
                       TargetAttr target, size_t maxPoints) {
  Candidate candidate(weight.aliases, buffers, target);
  auto getSaving = [&](const Coding &coding) {
    return candidate.getSaving(coding, 1, target) -
           (target.getCosts().getDecodeBytes() *
            int64_t(candidate.reads.size()));
  };
  int64_t lossless = 0;
  for (const Coding &coding : candidate.codings)
    lossless = std::max(lossless, getSaving(coding));

  size_t maxValues = size_t{1} << LutCode::kByteWidth;
  if (!target.supportsLutWidth(LutCode::kByteWidth))
    maxValues = size_t{1} << LutCode::kMaxWidth;
  std::vector<Palette> palettes =
      findPalettes(weight.elements, maxValues, maxPoints);
  int64_t most = lossless;
  for (Palette &palette : llvm::reverse(palettes)) {
    for (const Coding &coding :
         candidate.getPaletteCodings(palette.values.size(), target)) {
      int64_t saving = getSaving(coding);
      if (saving <= most)
        continue;
      most = saving;
      weight.offers.push_back({palette, saving - lossless, {}});
    }
  }
}

/// To stay exact, and then each offer if the weight may change.
static Menu getMenu(const Weight &weight, const TensorSet &exact) {
  Menu menu = {Tradeoff()};
  if (llvm::none_of(weight.tensors,
                    [&](auto tensor) { return exact.count(tensor); }))
    for (const Offer &offer : weight.offers)
      menu.push_back({8 * offer.savedBytes, offer.palette.error});
  return menu;
}

static ElementsAttr makeData(const Weight &weight, const Palette &palette) {
  size_t size = weight.elements.bytes.size();
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(size, alignof(float));
  applyPalette(
      weight.elements, palette,
      {reinterpret_cast<uint8_t *>(blob.getMutableData().data()), size});
  BufferOp buffer = weight.aliases.buffer;
  auto type = RankedTensorType::get({int64_t(size)},
                                    IntegerType::get(buffer.getContext(), 8));
  std::string name =
      (buffer.getSymName() + "_palette" + Twine(palette.values.size())).str();
  return DenseResourceElementsAttr::get(type, name, std::move(blob));
}

namespace {
class Palettizer : public Approximation {
public:
  explicit Palettizer(ModuleOp module) {
    TargetAttr target = TargetAttr::lookup(module);
    if (!target || !target.supports(Codec::Lut))
      return;
    BufferTable buffers(module);
    weights = collectWeights(module, buffers, target);
    size_t maxPoints = sharePoints(weights);
    parallelForEach(module.getContext(), weights, [&](Weight &weight) {
      findOffers(weight, buffers, target, maxPoints);
    });
  }

  TensorSet apply(ModuleOp copy, double price,
                  const TensorSet &exact) override {
    std::vector<Menu> menus;
    menus.reserve(weights.size());
    for (const Weight &weight : weights)
      menus.push_back(getMenu(weight, exact));
    std::vector<size_t> picks = allocateBits(menus, price);

    std::vector<std::pair<Weight *, Offer *>> chosen;
    for (auto [weight, pick] : llvm::zip_equal(weights, picks))
      if (pick != 0)
        chosen.emplace_back(&weight, &weight.offers[pick - 1]);
    parallelForEach(copy.getContext(), chosen, [](auto choice) {
      auto [weight, offer] = choice;
      if (!offer->data)
        offer->data = makeData(*weight, offer->palette);
    });

    SymbolTable symbols(copy);
    TensorSet changed;
    for (auto [weight, offer] : chosen) {
      symbols.lookup<BufferOp>(weight->aliases.buffer.getSymNameAttr())
          .setDataAttr(offer->data);
      changed.insert(weight->tensors.begin(), weight->tensors.end());
    }
    return changed;
  }

private:
  std::vector<Weight> weights;
};

struct Palettize : crimp::impl::PalettizePassBase<Palettize> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!requireTarget(module))
      return signalPassFailure();
    Palettizer(module).apply(module, price, {});
  }
};
} // namespace

std::unique_ptr<Approximation> crimp::createPalettizer(ModuleOp module) {
  return std::make_unique<Palettizer>(module);
}
