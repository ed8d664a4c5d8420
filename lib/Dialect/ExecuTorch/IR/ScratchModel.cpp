//===- ScratchModel.cpp - What look-ups cost in planned memory ------------===//

#include "ScratchModel.h"

#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"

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
    int64_t indexBytes = 0;
    for (PlannedTensor tensor : site.tensors) {
      LookupSizes sizes(tensor.constant.getType(), tensor.width);
      cost.peakBytes += sizes.decodedBytes;
      indexBytes = std::max(indexBytes, sizes.indexBytes);
    }
    cost.peakBytes +=
        indexBytes + bytesBeforeScratch.lookup(site.consumer->getParentOp());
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
