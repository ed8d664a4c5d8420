//===- CrimpToLLVM.cpp - Fetches become calls into the runtime ------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace crimp {
#define GEN_PASS_DEF_CONVERTCRIMPTOLLVMPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// The members of a CrimpCall, which are all pointers to functions.
enum class Callback : uint8_t { Fetch, FetchPart, RefuseIndex };

static bool hasCall(Operation *op) {
  auto function = op->getParentOfType<LLVM::LLVMFuncOp>();
  return function && function->hasAttr(kConstantsAttr);
}

static LLVM::CallOp callBack(OpBuilder &builder, Operation *op,
                             Callback callback, Type result,
                             ValueRange arguments) {
  Location loc = op->getLoc();
  Value call = op->getParentOfType<LLVM::LLVMFuncOp>().getArgument(0);
  Type pointer = call.getType();
  Value member = builder.createOrFold<LLVM::GEPOp>(
      loc, pointer, pointer, call, LLVM::GEPArg(int32_t(callback)));
  SmallVector<Value> operands{
      LLVM::LoadOp::create(builder, loc, pointer, member), call};
  llvm::append_range(operands, arguments);
  auto type = LLVM::LLVMFunctionType::get(
      result, llvm::to_vector(ValueRange(operands).drop_front().getTypes()));
  return LLVM::CallOp::create(builder, loc, type, operands);
}

/// Leaves only the vector ops that have a counterpart in LLVM.
static void simplifyVectors(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorTransferLoweringPatterns(patterns, 1);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::EltWise);
  // What is left over fails the conversion.
  (void)applyPatternsGreedily(
      module, std::move(patterns),
      GreedyRewriteConfig().setRegionSimplificationLevel(
          GreedySimplifyRegionLevel::Disabled));
}

namespace {
template <typename Op>
struct FetchLowering : ConvertOpToLLVMPattern<Op> {
  using ConvertOpToLLVMPattern<Op>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!hasCall(op))
      return rewriter.notifyMatchFailure(op, "its function has no CrimpCall");
    Location loc = op.getLoc();
    Type pointer = this->getPtrType();
    Callback callback = Callback::Fetch;
    SmallVector<Value> arguments{
        LLVM::ConstantOp::create(rewriter, loc, op.getIndexAttr())};
    if constexpr (std::is_same_v<Op, FetchPartOp>) {
      callback = Callback::FetchPart;
      arguments.append(
          {adaptor.getFirst(),
           this->createIndexAttrConstant(rewriter, loc, this->getIndexType(),
                                         op.getType().getNumElements())});
    }
    arguments.push_back(
        adaptor.getScratch()
            ? MemRefDescriptor(adaptor.getScratch()).alignedPtr(rewriter, loc)
            : LLVM::ZeroOp::create(rewriter, loc, pointer).getResult());
    Value elements =
        callBack(rewriter, op, callback, pointer, arguments).getResult();
    rewriter.replaceOp(op, Value(MemRefDescriptor::fromStaticShape(
                               rewriter, loc, *this->getTypeConverter(),
                               op.getType(), elements)));
    return success();
  }
};

/// The function has nothing to free, so it can simply return.
struct AssertLowering : ConvertOpToLLVMPattern<cf::AssertOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(cf::AssertOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!hasCall(op))
      return rewriter.notifyMatchFailure(op, "its function has no CrimpCall");
    Block *before = op->getBlock();
    Block *after = rewriter.splitBlock(before, op->getIterator());
    Block *refusal = rewriter.createBlock(after);
    callBack(rewriter, op, Callback::RefuseIndex, getVoidType(), {});
    LLVM::ReturnOp::create(rewriter, op.getLoc(), ValueRange());
    rewriter.setInsertionPointToEnd(before);
    LLVM::CondBrOp::create(rewriter, op.getLoc(), adaptor.getArg(), after,
                           refusal);
    rewriter.eraseOp(op);
    return success();
  }
};

struct ConvertCrimpToLLVM
    : crimp::impl::ConvertCrimpToLLVMPassBase<ConvertCrimpToLLVM> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    MLIRContext *context = &getContext();
    for (auto function : module.getOps<func::FuncOp>())
      if (function->hasAttr(kConstantsAttr) &&
          failed(function.insertArgument(0, LLVM::LLVMPointerType::get(context),
                                         {}, function.getLoc())))
        return signalPassFailure();
    for (BufferOp buffer :
         llvm::make_early_inc_range(module.getOps<BufferOp>()))
      buffer.erase();
    // Stock tools can then read the result.
    module->removeAttr(TargetAttr::kAttrName);

    DenseSet<StringAttr> kernels;
    for (auto function : module.getOps<func::FuncOp>())
      if (function.getNoInline())
        kernels.insert(function.getSymNameAttr());

    simplifyVectors(module);
    LowerToLLVMOptions options(context);
    options.useBarePtrCallConv = true;
    options.overrideIndexBitwidth(indexBitwidth);
    LLVMTypeConverter converter(context, options);
    // Only moves of bf16 are left, and even for those LLVM may call a helper.
    Type bits = IntegerType::get(context, 16);
    converter.addConversion([&](BFloat16Type) { return bits; });
    converter.addConversion([&](VectorType type) -> std::optional<Type> {
      if (!type.getElementType().isBF16())
        return std::nullopt;
      return converter.convertType(type.clone(bits));
    });
    SymbolTableCollection symbols;
    RewritePatternSet patterns(context);
    patterns.add<AssertLowering, FetchLowering<FetchOp>,
                 FetchLowering<FetchPartOp>>(converter);
    populateVectorToLLVMConversionPatterns(converter, patterns);
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
    index::populateIndexToLLVMConversionPatterns(converter, patterns);
    ub::populateUBToLLVMConversionPatterns(converter, patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns,
                                                   &symbols);
    populateFuncToLLVMConversionPatterns(converter, patterns, &symbols);

    LLVMConversionTarget target(*context);
    target.addLegalOp<ModuleOp>();
    if (failed(applyFullConversion(module, target, std::move(patterns))))
      return signalPassFailure();
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      function->removeAttr(kConstantsAttr);
      // Upstream's conversion loses this.
      if (kernels.contains(function.getSymNameAttr()))
        function.setNoInline(true);
    }
  }
};
} // namespace
