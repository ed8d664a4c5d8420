//===- TosaToCrimp.cpp - Lift inline weights into buffers -----------------===//

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"

#include "Operators.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Internal/Remarks.h"
#include "llvm/Support/FormatVariadic.h"

namespace crimp {
#define GEN_PASS_DEF_CONVERTTOSATOCRIMPPASS
#include "crimp/Conversion/TosaToCrimp/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// A buffer holds every element, so a larger splat is better left as one.
constexpr int64_t kLargestLiftedSplat = int64_t{64} << 10;

/// Looks through rearranging ops, since folding them makes their readers the
/// constant's own.
static std::optional<std::string> findRefusingReader(Operation *constant) {
  auto target = TargetAttr::getPreset(constant->getContext(), kOwnTargetName);
  SmallVector<Operation *> pending{constant};
  while (!pending.empty()) {
    for (OpOperand &use : pending.pop_back_val()->getUses()) {
      if (std::optional<std::string> reason = whyNotDecodable(use, target))
        return reason;
      if (isRearranging(use.getOwner()))
        pending.push_back(use.getOwner());
    }
  }
  return std::nullopt;
}

static bool fitsBuffer(Type element) {
  return element.isIntOrFloat() && !element.isSignedInteger() &&
         llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                            element.getIntOrFloatBitWidth());
}

std::optional<std::string> crimp::whyNotLiftable(Operation *constant,
                                                 ModuleOp module) {
  auto function = constant->getParentOfType<func::FuncOp>();
  if (!function || function->getParentOp() != module)
    return "it is not in a function of the outermost module";
  if (constant->use_empty())
    return "nothing reads it";
  if (std::optional<std::string> reason = findRefusingReader(constant))
    return reason;

  ElementsAttr elements = getInlineElements(constant);
  auto type = cast<ShapedType>(constant->getResult(0).getType());
  if (type != elements.getType() || !fitsBuffer(type.getElementType()))
    return llvm::formatv("a buffer cannot hold {0}", type).str();
  if (!isa<DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(elements))
    return "it is neither dense nor a resource";
  if (isa<DenseElementsAttr>(elements) && elements.isSplat() &&
      getByteSize(type).value_or(INT64_MAX) > kLargestLiftedSplat)
    return "it is a large splat, which takes less room as it is";
  if (elements.getNumElements() <= 1)
    return "it has no more than one element";
  return std::nullopt;
}

static BufferOp createBuffer(BufferTable &buffers, Location loc,
                             ElementsAttr elements, int64_t alignment) {
  auto dense = dyn_cast<DenseElementsAttr>(elements);
  if (dense && dense.getElementType().isInteger(1)) {
    auto bits = dense.getValues<bool>();
    return buffers.create(loc, "weights", {bits.begin(), bits.end()},
                          alignment);
  }
  BufferOp buffer = buffers.refer(loc, "weights", {}, alignment);
  buffer.setDataAttr(elements);
  return buffer;
}

static void lift(Operation *op, BufferTable &buffers, TargetAttr target) {
  ElementsAttr elements = getInlineElements(op);
  RecordAttr record =
      RecordAttr::get(op->getContext(), {}, getInlineName(op), {})
          .withFields(op->getDiscardableAttrDictionary());
  BufferOp buffer =
      createBuffer(buffers, op->getLoc(), elements, target.getAlignment());
  OpBuilder builder(op);
  op->replaceAllUsesWith(ConstantOp::create(
      builder, op->getLoc(), cast<RankedTensorType>(elements.getType()), buffer,
      record));
  op->erase();
}

static void remarkStaysInline(Operation *op, StringRef reason) {
  std::string subject = "constant";
  if (StringAttr name = getInlineName(op))
    subject += " \"" + name.str() + "\"";
  remarkMissed(op->getLoc(), "StaysInline",
               subject + " stays inline: " + reason);
}

namespace {
struct ConvertTosaToCrimp
    : crimp::impl::ConvertTosaToCrimpPassBase<ConvertTosaToCrimp> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(prepareTosaResources(module)))
      return signalPassFailure();

    SmallVector<Operation *> constants;
    module.walk([&](Operation *op) {
      if (getInlineElements(op))
        constants.push_back(op);
    });
    TargetAttr target = TargetAttr::getPreset(&getContext(), kOwnTargetName);
    BufferTable buffers(module);
    for (Operation *op : constants) {
      if (auto reason = whyNotLiftable(op, module))
        remarkStaysInline(op, *reason);
      else
        lift(op, buffers, target);
    }
  }
};
} // namespace
