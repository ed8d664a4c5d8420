//===- SelectFunction.cpp - Leave one function public ---------------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"

namespace crimp {
#define GEN_PASS_DEF_SELECTFUNCTIONPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;

static LogicalResult hideAllBut(ModuleOp module, StringRef name) {
  if (!module.lookupSymbol<func::FuncOp>(name))
    return emitError(module.getLoc()) << "there is no function @" << name;
  for (auto function : module.getOps<func::FuncOp>())
    function.setVisibility(function.getName() == name
                               ? SymbolTable::Visibility::Public
                               : SymbolTable::Visibility::Private);
  return success();
}

namespace {
struct SelectFunction : crimp::impl::SelectFunctionPassBase<SelectFunction> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(hideAllBut(getOperation(), chosen)))
      signalPassFailure();
  }
};
} // namespace
