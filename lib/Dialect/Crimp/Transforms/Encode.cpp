//===- Encode.cpp - Carry out the plan ------------------------------------===//

#include "crimp/Codec/Huffman.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Internal/Origins.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "mlir/IR/Threading.h"

#include <map>

namespace crimp {
#define GEN_PASS_DEF_ENCODEPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

using llvm::Expected;

namespace {
struct Job {
  ConstantOp constant;
  TensorView view;
  const HuffmanCode *sharedCode = nullptr;
  Encoded encoded;
};

/// Makes the constants and decodes that replace planned constants.
class Rewriter {
public:
  Rewriter(BufferTable &buffers, int64_t alignment)
      : buffers(buffers), alignment(alignment) {}

  void replace(ConstantOp constant, Encoded encoded) {
    OpBuilder builder(constant);
    Value stream =
        makeBytes(builder, constant, "encoded",
                  getBuffer(constant, "stream", std::move(encoded.stream)));
    addOrigins(stream.getDefiningOp(), getOrigins(constant));
    BufferOp tables =
        getBuffer(constant, "ancillary", std::move(encoded.ancillary));
    Value &ancillary = ancillaryIn[{constant->getBlock(), tables}];
    if (!ancillary)
      ancillary = makeBytes(builder, constant, "ancillary", tables);

    DecodedTensor tensor{stream, ancillary, constant.getType(),
                         constant.getChannelsOrSingle(), getRecord(constant)};
    constant->replaceAllUsesWith(
        DecodeOp::create(builder, constant.getLoc(), ArrayRef(tensor)));
    constant.erase();
  }

private:
  BufferOp getBuffer(ConstantOp constant, StringRef stem,
                     std::vector<uint8_t> bytes) {
    return buffers.getOrCreate(
        constant.getLoc(), stem, std::move(bytes),
        std::max(alignment, int64_t(buffers.lookup(constant).getAlignment())));
  }

  static Value makeBytes(OpBuilder &builder, ConstantOp original,
                         StringRef suffix, BufferOp buffer) {
    StringAttr name = getRecord(original).getName();
    if (name)
      name = builder.getStringAttr(name.getValue() + "_" + suffix);
    auto type = RankedTensorType::get({int64_t(buffer.getBytes().size())},
                                      builder.getIntegerType(8, false));
    return ConstantOp::create(
        builder, original.getLoc(), type, buffer,
        RecordAttr::get(builder.getContext(), {}, name, {}));
  }

  BufferTable &buffers;
  int64_t alignment;
  DenseMap<std::pair<Block *, Operation *>, Value> ancillaryIn;
};
} // namespace

static LogicalResult cannotEncode(ConstantOp constant, const Twine &cause) {
  return emitError(constant.getLoc())
         << "cannot encode " << describeTensor(constant) << ": " << cause;
}

/// Builds each shared code from the sum of its members, a buffer counting once,
/// and with the widest root that any of them asks for.
static LogicalResult buildSharedCodes(MutableArrayRef<Job> jobs,
                                      std::map<int64_t, HuffmanCode> &codes) {
  std::map<int64_t, SmallVector<Job *>> members;
  for (Job &job : jobs)
    if (std::optional<int64_t> table = job.constant.getPlanAttr().getTable())
      members[*table].push_back(&job);

  for (auto &[table, group] : members) {
    Histogram sum;
    unsigned rootWidth = 0;
    DenseSet<Attribute> counted;
    for (Job *job : group) {
      if (job->view.layout.elementSize !=
          group.front()->view.layout.elementSize)
        return cannotEncode(job->constant, "table " + Twine(table) +
                                               " serves another element type");
      if (counted.insert(job->constant.getBufferAttr()).second)
        sum += Histogram(job->view);
      rootWidth = std::max(rootWidth, job->constant.getPlanAttr().getWidth());
    }
    const HuffmanCode &code =
        codes.try_emplace(table, sum, rootWidth).first->second;
    for (Job *job : group)
      job->sharedCode = &code;
  }
  return success();
}

static Expected<Encoded> encode(const Job &job, PlanAttr plan) {
  if (job.sharedCode)
    return Encoded{job.sharedCode->encodeStream(job.view),
                   job.sharedCode->encodeAncillary()};
  return getCodecInfo(plan.getCodec())
      .encode(job.view, {plan.getWidth(), plan.getPerChannel()});
}

static LogicalResult encodeModule(ModuleOp module) {
  SmallVector<ConstantOp> planned;
  module.walk([&](ConstantOp constant) {
    if (constant.getPlan())
      planned.push_back(constant);
  });

  BufferTable buffers(module);
  std::vector<Job> jobs;
  for (ConstantOp constant : planned) {
    if (constant.getPlanAttr().getSlice() != 0)
      return cannotEncode(constant, "its consumer has not been sliced yet");
    Expected<TensorView> view =
        buffers.getView(constant, constant.getPlanAttr().getCodec());
    if (!view)
      return cannotEncode(constant, toString(view.takeError()));
    jobs.push_back({constant, std::move(*view), nullptr, {}});
  }

  std::map<int64_t, HuffmanCode> sharedCodes;
  auto encodeJob = [](Job &job) {
    Expected<Encoded> encoded = encode(job, job.constant.getPlanAttr());
    if (!encoded)
      return cannotEncode(job.constant, toString(encoded.takeError()));
    job.encoded = std::move(*encoded);
    return success();
  };
  if (failed(buildSharedCodes(jobs, sharedCodes)) ||
      failed(failableParallelForEach(module.getContext(), jobs, encodeJob)))
    return failure();

  TargetAttr target = TargetAttr::lookup(module);
  Rewriter rewriter(buffers, target ? target.getAlignment() : 16);
  for (Job &job : jobs)
    rewriter.replace(job.constant, std::move(job.encoded));
  return success();
}

namespace {
struct Encode : crimp::impl::EncodePassBase<Encode> {
  void runOnOperation() override {
    if (failed(encodeModule(getOperation())))
      signalPassFailure();
  }
};
} // namespace
