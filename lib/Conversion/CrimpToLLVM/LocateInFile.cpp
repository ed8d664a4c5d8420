//===- LocateInFile.cpp - Name the file in every location -----------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Internal/Locations.h"

namespace crimp {
#define GEN_PASS_DEF_LOCATEINFILEPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;

static void addFileToLocations(ModuleOp module, StringRef path) {
  Location file = FileLineColLoc::get(module.getContext(), path, 0, 0);
  crimp::replaceLocations(module, [&](Location loc) {
    return loc->findInstanceOf<FileLineColLoc>()
               ? loc
               : FusedLoc::get(loc.getContext(), {loc, file});
  });
}

namespace {
struct LocateInFile : crimp::impl::LocateInFilePassBase<LocateInFile> {
  using Base::Base;

  void runOnOperation() override { addFileToLocations(getOperation(), path); }
};
} // namespace
