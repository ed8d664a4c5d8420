//===- PlanArena.cpp - One caller-owned block for all allocations ---------===//

#include "WindowedOp.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Layout/Lifetimes.h"
#include "crimp/Runtime/Library.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace crimp {
#define GEN_PASS_DEF_PLANARENAPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// Leaves room to add up the sizes of any number of buffers.
constexpr int64_t kMaxBufferBytes = int64_t{1} << 40;

/// As LLVM lays out an array of the elements; nothing if that is not known.
static std::optional<int64_t> getAllocatedBytes(MemRefType type) {
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      !type.getElementType().isIntOrIndexOrFloat())
    return std::nullopt;
  int64_t bytes = getElementBytes(type);
  for (int64_t size : type.getShape())
    bytes = llvm::checkedMul(bytes, size).value_or(kMaxBufferBytes);
  return bytes < kMaxBufferBytes ? std::optional(bytes) : std::nullopt;
}

namespace {
/// Numbers the ops of a function in the order that they start and end.
class Timeline {
public:
  explicit Timeline(func::FuncOp function) {
    int64_t step = 0;
    function.walk([&](Operation *op, const WalkStage &stage) {
      if (stage.isBeforeAllRegions())
        spans[op].first = step++;
      spans[op].second = step - 1;
    });
  }

  /// From the first to the last use of `alloc`, or of what may alias it.
  FailureOr<LiveBlock> getLifetime(memref::AllocOp alloc) const {
    LiveBlock block{0, INT64_MAX, -1, -1};
    llvm::SetVector<Value> aliases;
    aliases.insert(alloc);
    for (size_t i = 0; i < aliases.size(); ++i) {
      for (Operation *user : aliases[i].getUsers()) {
        if (user->hasTrait<OpTrait::IsTerminator>() ||
            isa<RegionBranchOpInterface>(user))
          return emitError(user->getLoc()) << "'" << user->getName()
                                           << "' passes on a buffer, which has "
                                              "no fixed place in the arena";
        for (Value result : user->getResults())
          if (isa<BaseMemRefType>(result.getType()))
            aliases.insert(result);
        if (isa<ViewLikeOpInterface>(user))
          continue;
        // What a loop uses from outside must survive all its iterations.
        Operation *outermost = user;
        for (Operation *op = user; op != alloc->getParentOp();
             op = op->getParentOp())
          if (isa<LoopLikeOpInterface>(op))
            outermost = op;
        auto [first, last] = spans.lookup(outermost);
        block.first = std::min(block.first, first);
        block.last = std::max(block.last, last);
      }
    }
    block.first = std::min(block.first, block.last);
    return block;
  }

private:
  DenseMap<Operation *, std::pair<int64_t, int64_t>> spans;
};
} // namespace

static LogicalResult planArena(func::FuncOp function) {
  SmallVector<memref::AllocOp> allocs;
  function.walk([](memref::DeallocOp op) { op.erase(); });
  function.walk([&](memref::AllocOp op) { allocs.push_back(op); });

  Timeline timeline(function);
  SmallVector<LiveBlock> blocks;
  for (memref::AllocOp alloc : allocs) {
    std::optional<int64_t> bytes = getAllocatedBytes(alloc.getType());
    if (!bytes)
      return emitError(alloc.getLoc())
             << alloc.getType() << " is dynamic or too large for an arena";
    FailureOr<LiveBlock> block = timeline.getLifetime(alloc);
    if (failed(block))
      return failure();
    block->bytes = llvm::alignTo(*bytes, CRIMP_ALIGNMENT);
    blocks.push_back(*block);
  }
  int64_t size =
      placeLargestFirst(llvm::to_vector(llvm::make_pointer_range(blocks)));

  OpBuilder builder(function);
  if (failed(function.insertArgument(
          0, MemRefType::get({size}, builder.getI8Type()), {},
          function.getLoc())))
    return failure();
  function->setAttr(kArenaBytesAttr, builder.getI64IntegerAttr(size));
  for (auto [alloc, block] : llvm::zip_equal(allocs, blocks)) {
    builder.setInsertionPoint(alloc);
    Value offset =
        arith::ConstantIndexOp::create(builder, alloc.getLoc(), block.offset);
    alloc->replaceAllUsesWith(
        memref::ViewOp::create(builder, alloc.getLoc(), alloc.getType(),
                               function.getArgument(0), offset, ValueRange()));
    alloc.erase();
  }
  return success();
}

namespace {
struct PlanArena : crimp::impl::PlanArenaPassBase<PlanArena> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.isPublic() || function->hasAttr(kArenaBytesAttr))
      return markAllAnalysesPreserved();
    if (!function.getBody().hasOneBlock()) {
      emitError(function.getLoc(), "branches between blocks are not supported");
      return signalPassFailure();
    }
    if (failed(planArena(function)))
      signalPassFailure();
  }
};
} // namespace
