//===- TFLiteRuntimes.cpp - Where a TFLite model runs, and its cost -------===//

#include "Summary/Summarize.h"
#include "crimp/Dialect/TFLite/IR/Runtimes.h"
#include "crimp/Dialect/TFLite/IR/TflmModel.h"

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

void crimp::summarizeRuntimes(ModuleOp module, const Setting &setting,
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

  bool modelsTflm = setting.target ? setting.target->engine == Engine::Tflm
                                   : setting.device != nullptr;
  for (const TargetInfo &target : listTargets()) {
    if (target.loads != Loads::TFLite)
      continue;
    std::optional<std::string> obstacle =
        tfl::whyNotLoadable(module, target.getAttr(module.getContext()));
    modelsTflm |= !obstacle && target.engine == Engine::Tflm;
    summary.runtimes.push_back(
        {target.name.str(), (target.title + (obstacle ? "" : proviso)).str(),
         obstacle.value_or("")});
  }
  if (modelsTflm) {
    tfl::TflmModel runtime(module, setting.device);
    summary.arena = summarizeArena(module, runtime.getLayout());
    summary.slowdown = runtime.getSlowdown();
    summary.registrations = listRegistrations(module);
    const DeviceInfo::TflmCosts &costs = getTflmCosts(setting.device);
    if (llvm::is_contained(summary.registrations, "AddDecode()"))
      summary.decodeCodeBytes = costs.decodeCodeBytes;
    if (llvm::is_contained(summary.registrations, "AddConcatenation()"))
      summary.concatenationCodeBytes = costs.concatenationCodeBytes;
    if (std::optional<tfl::FirmwareCosts> firmware =
            runtime.getFirmwareCosts()) {
      summary.codeBytes = firmware->codeBytes;
      summary.instructions = firmware->instructions;
    }
    if (setting.device) {
      summary.device = setting.device->name;
      summary.arena->deviceTitle = setting.device->title;
    }
  }
}
