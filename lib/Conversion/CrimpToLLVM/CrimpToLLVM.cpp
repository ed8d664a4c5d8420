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
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace crimp {
#define GEN_PASS_DEF_CONVERTCRIMPTOLLVMPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

namespace {
struct FetchLowering : ConvertOpToLLVMPattern<FetchOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(FetchOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto function = op->getParentOfType<LLVM::LLVMFuncOp>();
    if (!function || !function->hasAttr(kConstantsAttr))
      return rewriter.notifyMatchFailure(op, "its function has no CrimpCall");
    Location loc = op.getLoc();
    Type pointer = getPtrType();
    Value call = function.getArgument(0);
    Value index = LLVM::ConstantOp::create(rewriter, loc, op.getIndexAttr());
    Value scratch =
        adaptor.getScratch()
            ? MemRefDescriptor(adaptor.getScratch()).alignedPtr(rewriter, loc)
            : LLVM::ZeroOp::create(rewriter, loc, pointer).getResult();
    Value fetch = LLVM::LoadOp::create(rewriter, loc, pointer, call);
    auto type = LLVM::LLVMFunctionType::get(
        pointer, {pointer, index.getType(), pointer});
    Value elements =
        LLVM::CallOp::create(rewriter, loc, type, {fetch, call, index, scratch})
            .getResult();
    rewriter.replaceOp(
        op, Value(MemRefDescriptor::fromStaticShape(
                rewriter, loc, *getTypeConverter(), op.getType(), elements)));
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

    LowerToLLVMOptions options(context);
    options.useBarePtrCallConv = true;
    options.overrideIndexBitwidth(indexBitwidth);
    LLVMTypeConverter converter(context, options);
    // Only moves of bf16 are left, and even for those LLVM may call a helper.
    converter.addConversion(
        [&](BFloat16Type) { return IntegerType::get(context, 16); });
    SymbolTableCollection symbols;
    RewritePatternSet patterns(context);
    patterns.add<FetchLowering>(converter);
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
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      function->removeAttr(kConstantsAttr);
  }
};
} // namespace
