//===- TFLiteKind.cpp - The commands on TFLite models ---------------------===//

#include "ModelKind.h"
#include "Summarize.h"
#include "crimp/Dialect/TFLite/IR/Equivalence.h"
#include "crimp/Dialect/TFLite/IR/Runtimes.h"
#include "crimp/Dialect/TFLite/IR/TflmModel.h"
#include "crimp/Spec/Spec.h"

#include <set>

using namespace mlir;
using namespace crimp;

static StringRef getCode(Operation *op) {
  if (auto operatorOp = dyn_cast_if_present<tfl::OperatorOp>(op))
    return operatorOp.getCode();
  return isa_and_present<DecodeOp>(op) ? StringRef(tfl::kDecodeCode) : "";
}

static ArenaSummary summarizeArena(ModuleOp module,
                                   const tfl::ArenaLayout &layout) {
  ArenaSummary arena;
  arena.total = layout.use.getTotal();
  arena.permanent = layout.use.permanent;
  arena.required = layout.use.getRequired();
  for (Operation *op : layout.steps)
    arena.steps.push_back(getCode(op).str());
  for (const tfl::ArenaBuffer &buffer : layout.buffers) {
    ArenaBlock block{ArenaBlock::Kind::Scratch,
                     "scratch",
                     buffer.offset,
                     buffer.bytes,
                     std::max<int64_t>(buffer.first, 0),
                     std::max<int64_t>(buffer.last, 0)};
    if (buffer.tensor) {
      block.kind = buffer.tensor.getDefiningOp<DecodeOp>()
                       ? ArenaBlock::Kind::Decoded
                       : ArenaBlock::Kind::Activation;
      block.label = getLabel(buffer.tensor);
    }
    arena.blocks.push_back(block);
  }

  std::set<StringRef> unknown;
  module.walk([&](tfl::OperatorOp op) {
    const tfl::TflmKernel *kernel = tfl::findTflmKernel(op.getCode());
    if (!kernel || kernel->permanentBytes < 0)
      unknown.insert(op.getCode());
  });
  arena.unknownKernels.assign(unknown.begin(), unknown.end());
  module.walk([&](DecodeOp decode) {
    uint64_t bytes = 0;
    for (Type type : decode.getResultTypes())
      bytes += llvm::alignTo(getByteSize(type).value_or(0), 16);
    arena.alternateMemory = std::max(arena.alternateMemory, int64_t(bytes));
  });
  return arena;
}

static std::vector<std::string> listRegistrations(ModuleOp module) {
  std::set<std::string> calls;
  module.walk([&](Operation *op) {
    if (!isa<tfl::OperatorOp, DecodeOp>(op))
      return;
    if (const tfl::TflmKernel *kernel = tfl::findTflmKernel(getCode(op)))
      calls.insert((kernel->method + "()").str());
    else if (cast<tfl::OperatorOp>(op).getCustom())
      calls.insert(("AddCustom(\"" + getCode(op) + "\", ...)").str());
  });
  return {calls.begin(), calls.end()};
}

static void summarizeRuntimes(ModuleOp module, bool forTflm,
                              ModelSummary &summary) {
  bool hasCustomOperators = module
                                .walk([](tfl::OperatorOp op) {
                                  return op.getCustom()
                                             ? WalkResult::interrupt()
                                             : WalkResult::advance();
                                })
                                .wasInterrupted();
  std::string proviso =
      hasCustomOperators ? ", given its custom operators" : "";

  for (auto [target, title] :
       {std::pair("tflm", "TensorFlow Lite Micro, CMSIS-NN kernels"),
        std::pair("tflm-reference", "TensorFlow Lite Micro, reference kernels"),
        std::pair("litert", "LiteRT")}) {
    TargetAttr preset = TargetAttr::getPreset(module.getContext(), target);
    std::optional<std::string> obstacle = tfl::whyNotLoadable(module, preset);
    forTflm |= !obstacle && tfl::isTflm(preset);
    summary.runtimes.push_back(
        {target, obstacle ? title : title + proviso, obstacle.value_or("")});
  }
  if (forTflm) {
    tfl::TflmModel runtime(module);
    summary.arena = summarizeArena(module, runtime.getLayout());
    summary.slowdown = runtime.getSlowdown();
    summary.registrations = listRegistrations(module);
  }
}

/// A spec that cannot be read is reported where it is applied.
static bool listsTensors(StringRef specPath) {
  std::optional<Spec> spec = llvm::expectedToOptional(readSpec(specPath));
  return !spec || !spec->entries.empty();
}

/// A spec asks for DECODE, and a model that has one is meant for TFLM.
static bool isForLiteRt(ModuleOp module, StringRef specPath) {
  return tfl::whyNotLoadable(module, TargetAttr::getPreset(module.getContext(),
                                                           "tflm-reference")) &&
         !hasDecodes(module) && (specPath.empty() || !listsTensors(specPath));
}

namespace {
struct TFLiteKind : ModelKind {
  FailureOr<StringRef>
  chooseTarget(const Model &model,
               const CompressOptions &options) const override {
    StringRef name = options.target;
    if (name.empty())
      return StringRef(isForLiteRt(model.getModule(), options.spec) ? "litert"
                                                                    : "tflm");
    if (name == et::kTargetName || name == kOwnTargetName)
      return refuseTarget(model, name);
    if (name == "litert" && tfl::isStrippedForTflm(model.getModule()))
      return emitError(model.getLoc(),
                       "it was stripped for TFLM of operands that LiteRT "
                       "needs; start from the original model");
    return name;
  }

  bool canStrip() const override { return true; }

  void buildDecompression(OpPassManager &pm) const override {
    buildTFLiteDecompression(pm);
  }
  llvm::Error checkEquivalent(ModuleOp a, ModuleOp b) const override {
    return tfl::checkEquivalent(a, b);
  }

  void summarize(const Model &model, bool forTflm,
                 ModelSummary &summary) const override {
    summary.parts = attributeBytes(model);
    summary.tensors = listTensors(model.getModule());
    summarizeRuntimes(model.getModule(), forTflm, summary);
  }
};
} // namespace

const ModelKind &crimp::getTFLiteKind() {
  static const TFLiteKind kind;
  return kind;
}
