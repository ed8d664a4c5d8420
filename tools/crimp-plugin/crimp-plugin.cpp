//===- crimp-plugin.cpp - crimp's dialect and passes for mlir-opt ---------===//
//
// The `tfl` and `et` dialects stay out: a host may have its own of those names.
//
//===----------------------------------------------------------------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "crimp", CRIMP_VERSION,
          [](DialectRegistry *registry) {
            crimp::registerTosaDialects(*registry);
            crimp::registerLoweringDialects(*registry);
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "crimp", CRIMP_VERSION, [] {
            crimp::registerTosaPassesAndPipelines();
            crimp::registerLoweringPassesAndPipelines();
          }};
}
