//===- ClearNegativeZeros.cpp - Turn -0.0 into +0.0 in weights ------------===//

#include "Aliases.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Internal/NegativeZeros.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"

namespace crimp {
#define GEN_PASS_DEF_CLEARNEGATIVEZEROSPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// Pruning costs a bit an element, so fewer zeros than this would not pay.
constexpr double kLeastShare = 0.05;
constexpr int64_t kLeastCount = 64;

/// Calls `visit` with the position of the sign's byte in each -0.0.
static void forEachNegativeZero(ArrayRef<uint8_t> bytes, ConstantOp constant,
                                function_ref<void(size_t)> visit) {
  size_t size = constant.getType().getElementTypeBitWidth() / 8;
  for (size_t end = size; end <= bytes.size(); end += size)
    if (bytes[end - 1] == 0x80 &&
        llvm::all_of(bytes.slice(end - size, size - 1),
                     [](uint8_t byte) { return byte == 0; }))
      visit(end - 1);
}

SmallVector<NegativeZeros> crimp::findNegativeZeros(ModuleOp module) {
  TargetAttr target = TargetAttr::lookup(module);
  SmallVector<NegativeZeros> found;
  if (!target || !target.supports(Codec::Prune))
    return found;
  BufferTable buffers(module);
  for (AliasSet &set : collectAliasSets(module, buffers)) {
    RankedTensorType type = set.constants.front().getType();
    // A vector may be a divisor, for which the sign of zero matters.
    auto isWeight = [&](ConstantOp alias) {
      return alias.getType() == type && !isUnread(alias) &&
             !whyNotEncodable(alias, set.buffer, target) &&
             llvm::none_of(alias->getUsers(), llvm::IsaPred<func::ReturnOp>);
    };
    if (set.otherUser || type.getRank() < 2 ||
        !isa<Float32Type, Float16Type, BFloat16Type>(type.getElementType()) ||
        !llvm::all_of(set.constants, isWeight))
      continue;
    int64_t count = 0;
    forEachNegativeZero(set.buffer.getBytes(), set.constants.front(),
                        [&](size_t) { ++count; });
    if (count >= kLeastCount &&
        double(count) >= kLeastShare * double(type.getNumElements()))
      for (ConstantOp alias : set.constants)
        found.push_back({alias, count});
  }
  return found;
}

namespace {
struct ClearNegativeZeros
    : crimp::impl::ClearNegativeZerosPassBase<ClearNegativeZeros> {
  void runOnOperation() override {
    if (!requireTarget(getOperation()))
      return signalPassFailure();
    BufferTable buffers(getOperation());
    for (NegativeZeros zeros : findNegativeZeros(getOperation())) {
      BufferOp old = buffers.lookup(zeros.constant);
      std::vector<uint8_t> bytes = old.getBytes();
      forEachNegativeZero(old.getBytes(), zeros.constant,
                          [&](size_t sign) { bytes[sign] = 0; });
      zeros.constant.setBufferAttr(FlatSymbolRefAttr::get(
          buffers.getOrCreate(old.getLoc(), "cleared", std::move(bytes),
                              int64_t(old.getAlignment()))));
    }
  }
};
} // namespace
