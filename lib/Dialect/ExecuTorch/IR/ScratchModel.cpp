//===- ScratchModel.cpp - What look-ups cost in planned memory ------------===//

#include "ScratchModel.h"

#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Dialect/ExecuTorch/Internal/MethodEditor.h"
#include "crimp/Dialect/ExecuTorch/Internal/RowScratch.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

static int64_t alignInArena(int64_t bytes) {
  return int64_t(llvm::alignTo(bytes, 16));
}

LookupSizes::LookupSizes(RankedTensorType type, unsigned width)
    : valuesPerByte(8 / width),
      packedBytes(llvm::divideCeilSigned(type.getNumElements(), valuesPerByte)),
      indexBytes(alignInArena(4 * packedBytes)),
      decodedBytes(
          alignInArena(packedBytes * valuesPerByte *
                       llvm::divideCeil(type.getElementTypeBitWidth(), 8))) {}

std::optional<RowScratch> RowScratch::get(OpOperand &use, unsigned width) {
  auto reader = dyn_cast<InstructionOp>(use.getOwner());
  auto table = cast<RankedTensorType>(use.get().getType());
  if (!reader || reader.getCallee() != kLookUp || table.getRank() != 2 ||
      !llvm::is_contained({1U, 2U, 4U, 8U}, width) ||
      table.getDimSize(1) * width % 8 != 0 ||
      !llvm::is_sorted(Fields(getRecord(use.get()).getFields())
                           .getVector<int8_t>("dim_order")))
    return std::nullopt;
  ArrayRef<int32_t> args = getArgs(reader);
  ArrayRef<Attribute> values =
      getFields(reader->getParentOfType<func::FuncOp>()).getTables("values");
  if (args.size() != 7 ||
      args[0] != reader.getSlotsAttr()[use.getOperandNumber()] ||
      args[5] != args[6] || size_t(args[5]) >= values.size())
    return std::nullopt;
  Fields result = getTensor(values[args[5]]);
  RankedTensorType type = getTensorType(reader.getContext(), result);
  if (!type || type.getRank() == 0 ||
      type.getElementType() != table.getElementType() ||
      type.getShape().back() != table.getDimSize(1) ||
      !llvm::is_sorted(result.getVector<int8_t>("dim_order")))
    return std::nullopt;

  SmallVector<int64_t> shape(type.getShape());
  if (result.has("shape_dynamism"))
    for (int64_t &size : MutableArrayRef(shape).drop_back())
      size = size > 1 ? -1 : size;
  LookupSizes some(type, width);
  LookupSizes all(table, width);
  RowScratch scratch{result, shape, alignInArena(some.packedBytes),
                     some.indexBytes, some.decodedBytes};
  if (llvm::count(shape, -1) > 1 ||
      scratch.getBytes() >= all.indexBytes + all.decodedBytes)
    return std::nullopt;
  return scratch;
}

/// The sizes of a method's arenas. The first is a dummy. Damage cannot make
/// their sum overflow.
static SmallVector<int64_t> getArenas(func::FuncOp method) {
  SmallVector<int64_t> sizes(
      getFields(method).getVector<int64_t>("non_const_buffer_sizes"));
  sizes.resize(std::max<size_t>(sizes.size(), kScratchArena + 1));
  sizes.front() = 0;
  for (int64_t &size : sizes)
    size = std::clamp<int64_t>(size, 0, int64_t{1} << 44);
  return sizes;
}

int64_t et::getScratchStart(ModuleOp module) {
  int64_t start = 0;
  for (auto method : module.getOps<func::FuncOp>())
    start = std::max(start, getArenas(method)[kScratchArena]);
  return alignInArena(start);
}

int64_t et::getArenaBytes(ModuleOp module) {
  int64_t bytes = 0;
  for (auto method : module.getOps<func::FuncOp>())
    bytes = std::max(bytes, llvm::sum_of(getArenas(method)));
  return bytes;
}

static void addScratchOf(PlannedTensor tensor, Operation *consumer,
                         SiteCost &cost) {
  auto readsRows = [&](OpOperand &use) {
    return RowScratch::get(use, tensor.width).has_value();
  };
  if (llvm::all_of(tensor.constant->getUses(), readsRows)) {
    for (OpOperand &use : tensor.constant->getUses())
      if (use.getOwner() == consumer)
        cost.peakBytes += RowScratch::get(use, tensor.width)->getBytes();
    return;
  }
  LookupSizes sizes(tensor.constant.getType(), tensor.width);
  int64_t growth = std::max<int64_t>(sizes.indexBytes - cost.sharedBytes, 0);
  cost.sharedBytes += growth;
  cost.peakBytes += sizes.decodedBytes + growth;
}

namespace {
class ScratchModel : public RuntimeModel {
public:
  explicit ScratchModel(ModuleOp module) : plainBytes(getArenaBytes(module)) {
    int64_t start = getScratchStart(module);
    for (auto method : module.getOps<func::FuncOp>()) {
      SmallVector<int64_t> arenas = getArenas(method);
      bytesBeforeScratch[method] =
          llvm::sum_of(arenas) - arenas[kScratchArena] + start;
    }
  }

  SiteCost getCost(const DecodeSite &site) const override {
    SiteCost cost;
    cost.peakBytes = bytesBeforeScratch.lookup(site.consumer->getParentOp());
    for (PlannedTensor tensor : site.tensors)
      addScratchOf(tensor, site.consumer, cost);
    return cost;
  }

  SiteCost extendCost(const DecodeSite &site,
                      const SiteCost &before) const override {
    if (site.tensors.size() == 1)
      return getCost(site);
    SiteCost cost = before;
    addScratchOf(site.tensors.back(), site.consumer, cost);
    return cost;
  }

  ArenaUse simulate(ArrayRef<DecodeSite> sites) const override {
    ArenaUse use{0, plainBytes, 0};
    for (const DecodeSite &site : sites)
      use.reusable = std::max(use.reusable, getCost(site).peakBytes);
    return use;
  }

private:
  int64_t plainBytes;
  DenseMap<Operation *, int64_t> bytesBeforeScratch;
};
} // namespace

std::unique_ptr<RuntimeModel>
ScratchModelProvider::create(ModuleOp module, TargetAttr target) const {
  return runsOn(target, Engine::ExecuTorch)
             ? std::make_unique<ScratchModel>(module)
             : nullptr;
}
