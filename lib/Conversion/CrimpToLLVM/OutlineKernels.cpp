//===- OutlineKernels.cpp - A function for each Linalg operator -----------===//

#include "TileBuilder.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace crimp {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

namespace {
/// What a kernel takes from the function around it.
struct Captures {
  /// Views and constants, which it can make itself, in order.
  llvm::SetVector<Operation *> cloned;
  llvm::SetVector<Value> arguments;

  void add(Value value) {
    Operation *op = value.getDefiningOp();
    if (!op || !(isa<ViewLikeOpInterface, memref::GetGlobalOp>(op) ||
                 op->hasTrait<OpTrait::ConstantLike>())) {
      arguments.insert(value);
    } else if (!cloned.contains(op)) {
      for (Value operand : op->getOperands())
        add(operand);
      cloned.insert(op);
    }
  }
};
} // namespace

static Captures findCaptures(Operation *kernel) {
  Captures captures;
  kernel->walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!kernel->isAncestor(operand.getParentRegion()->getParentOp()))
        captures.add(operand);
  });
  return captures;
}

/// Whether nothing writes to `value`'s memory under another name.
static bool isDistinct(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  if (!type)
    return true;
  if (!type.hasStaticShape() || !type.getLayout().isIdentity())
    return false;
  if (auto argument = dyn_cast<BlockArgument>(value))
    return isa<func::FuncOp>(argument.getOwner()->getParentOp());
  return isa<memref::AllocOp, FetchOp, FetchPartOp>(value.getDefiningOp());
}

static func::FuncOp outline(Operation *op, const Captures &captures,
                            StringRef name) {
  OpBuilder builder(op->getContext());
  ValueRange arguments = captures.arguments.getArrayRef();
  auto kernel =
      func::FuncOp::create(builder, op->getLoc(), name,
                           builder.getFunctionType(arguments.getTypes(), {}));
  kernel.setPrivate();
  kernel.setNoInline(true);
  builder.setInsertionPointToStart(kernel.addEntryBlock());
  for (auto [index, argument] : llvm::enumerate(arguments))
    if (isa<MemRefType>(argument.getType()))
      kernel.setArgAttr(index, LLVM::LLVMDialect::getNoAliasAttrName(),
                        builder.getUnitAttr());

  IRMapping mapping;
  mapping.map(arguments, kernel.getArguments());
  for (Operation *view : captures.cloned)
    builder.clone(*view, mapping);
  builder.clone(*op, mapping);
  func::ReturnOp::create(builder, op->getLoc());
  return kernel;
}

/// A kernel has no way to call the runtime.
static bool isKernel(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  return (op->hasAttr(kTileLoopAttr) ||
          (linalgOp && linalgOp.hasPureBufferSemantics())) &&
         op->getNumResults() == 0 &&
         !op->walk([](Operation *inner) {
              return isa<FetchOp, FetchPartOp, cf::AssertOp>(inner)
                         ? WalkResult::interrupt()
                         : WalkResult::advance();
            }).wasInterrupted();
}

namespace {
struct OutlineKernels : crimp::impl::OutlineKernelsPassBase<OutlineKernels> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto function = dyn_cast<func::FuncOp>(op))
        return function.isPublic() ? WalkResult::advance() : WalkResult::skip();
      if (!isKernel(op))
        return WalkResult::advance();
      ops.push_back(op);
      return WalkResult::skip();
    });

    SymbolTable symbols(getOperation());
    for (auto [index, op] : llvm::enumerate(ops)) {
      // Only the public function has the arena.
      op->walk([op = op](memref::AllocOp alloc) { alloc->moveBefore(op); });
      Captures captures = findCaptures(op);
      if (!llvm::all_of(captures.arguments, isDistinct))
        continue;
      func::FuncOp kernel =
          outline(op, captures,
                  (op->getName().stripDialect() + "." + Twine(index)).str());
      symbols.insert(kernel);
      OpBuilder builder(op);
      func::CallOp::create(builder, op->getLoc(), kernel,
                           captures.arguments.getArrayRef());
      op->erase();
    }
  }
};
} // namespace
