//===- crimp-opt.cpp - Run crimp's passes on IR ---------------------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Driver/Pipelines.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  crimp::registerPassesAndPipelines();
  crimp::registerLoweringPassesAndPipelines();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  mlir::registerSymbolDCEPass();

  mlir::DialectRegistry registry;
  crimp::registerDialects(registry);
  crimp::registerLoweringDialects(registry);
  return mlir::asMainReturnCode(mlir::MlirOptMain(
      argc, argv, "crimp's passes and pipelines\n", registry));
}
