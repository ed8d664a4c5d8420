//===- FoldWeights.cpp - Rearrange weights now, not at run time -----------===//

#include "Operators.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace crimp {
#define GEN_PASS_DEF_TOSAFOLDWEIGHTSPASS
#include "crimp/Conversion/TosaToCrimp/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

static std::vector<uint8_t> rearrange(ArrayRef<uint8_t> input,
                                      const Rearrangement &how) {
  ArrayRef<int64_t> shape = how.type.getShape();
  size_t elementSize = llvm::divideCeil(how.type.getElementTypeBitWidth(), 8);
  std::vector<uint8_t> output(how.type.getNumElements() * elementSize);
  SmallVector<int64_t> index(shape.size());
  int64_t source = how.offset;
  for (size_t at = 0; at < output.size(); at += elementSize) {
    std::copy_n(&input[source * elementSize], elementSize, &output[at]);
    for (size_t axis = shape.size(); axis-- > 0;) {
      source += how.strides[axis];
      if (++index[axis] < shape[axis])
        break;
      source -= how.strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return output;
}

namespace {
/// What the constants of one buffer become through the ops that rearrange them.
class Folding {
public:
  /// Nothing if the results would take more bytes than the buffer does.
  static std::optional<Folding>
  plan(BufferOp buffer, ArrayRef<ConstantOp> constants, bool onlyViews);

  void apply(BufferTable &buffers);

private:
  struct Step {
    Value value;
    ConstantOp origin;
    ArrayRef<uint8_t> bytes;
    /// Whether an op that stays reads it.
    bool isRead = false;
  };

  BufferOp buffer;
  /// Each comes after the step that it is made from.
  std::deque<Step> steps;
  std::deque<std::vector<uint8_t>> storage;
};
} // namespace

std::optional<Folding>
Folding::plan(BufferOp buffer, ArrayRef<ConstantOp> constants, bool onlyViews) {
  Folding folding;
  folding.buffer = buffer;
  ArrayRef<uint8_t> original = buffer.getBytes();
  for (ConstantOp constant : constants)
    folding.steps.push_back({constant, constant, original});

  for (size_t i = 0; i < folding.steps.size(); ++i) {
    Step &step = folding.steps[i];
    for (OpOperand &use : step.value.getUses()) {
      Operation *user = use.getOwner();
      std::optional<Rearrangement> how = Rearrangement::match(user);
      if (!how || use.getOperandNumber() != 0 ||
          (onlyViews && !how->keepsOrder())) {
        step.isRead = true;
        continue;
      }
      ArrayRef<uint8_t> bytes = step.bytes;
      if (!how->keepsOrder())
        bytes = folding.storage.emplace_back(rearrange(bytes, *how));
      folding.steps.push_back({user->getResult(0), step.origin, bytes});
    }
  }
  if (folding.storage.empty())
    return folding;

  DenseSet<ArrayRef<uint8_t>> distinct;
  size_t total = 0;
  for (const Step &step : folding.steps)
    if (step.isRead && distinct.insert(step.bytes).second)
      total += step.bytes.size();
  return total <= original.size() ? std::optional(std::move(folding))
                                  : std::nullopt;
}

void Folding::apply(BufferTable &buffers) {
  DenseMap<ArrayRef<uint8_t>, BufferOp> bufferWithBytes;
  for (Step &step : llvm::reverse(steps)) {
    if (step.value == step.origin)
      continue;
    if (step.isRead) {
      BufferOp &holder = bufferWithBytes[step.bytes];
      if (!holder)
        holder = step.bytes == buffer.getBytes()
                     ? buffer
                     : buffers.create(buffer.getLoc(), "folded", step.bytes,
                                      int64_t(buffer.getAlignment()));
      OpBuilder builder(step.origin);
      step.value.replaceAllUsesWith(
          ConstantOp::create(builder, step.origin.getLoc(),
                             cast<RankedTensorType>(step.value.getType()),
                             holder, getRecord(step.origin)));
    }

    // Its shapes and parameters go with it.
    Operation *op = step.value.getDefiningOp();
    llvm::SetVector<Value> others(op->operand_begin() + 1, op->operand_end());
    op->erase();
    for (Value other : others)
      if (Operation *source = other.getDefiningOp();
          source && !isa<ConstantOp>(source) && isOpTriviallyDead(source))
        source->erase();
  }
}

static bool isFoldable(ConstantOp constant, BufferOp buffer) {
  return buffer && !buffer.getKey() && !buffer.getIsMutable() &&
         !constant.getOpaque() &&
         hasWholeBytes(constant.getType().getElementType());
}

namespace {
struct FoldWeights : crimp::impl::TosaFoldWeightsPassBase<FoldWeights> {
  void runOnOperation() override {
    BufferTable buffers(getOperation());
    llvm::MapVector<BufferOp, SmallVector<ConstantOp>> aliases;
    getOperation().walk([&](ConstantOp constant) {
      if (BufferOp buffer = buffers.lookup(constant);
          isFoldable(constant, buffer))
        aliases[buffer].push_back(constant);
    });

    for (auto &[buffer, constants] : aliases) {
      for (bool onlyViews : {false, true}) {
        if (auto folding = Folding::plan(buffer, constants, onlyViews)) {
          folding->apply(buffers);
          break;
        }
      }
    }
  }
};
} // namespace
