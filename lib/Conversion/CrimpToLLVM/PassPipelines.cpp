//===- PassPipelines.cpp - The lowering, as named pipelines ---------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Affine/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Linalg/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/TilingInterfaceImpl.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/SubsetOpInterfaceImpl.h"
#include "mlir/Transforms/Passes.h"

namespace crimp {
#define GEN_PASS_REGISTRATION
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

void crimp::buildInlining(OpPassManager &pm) {
  // Nothing is folded yet: only the check knows what is safe to touch.
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createSymbolDCEPass());
}

void crimp::buildLoweringToArena(OpPassManager &pm) {
  buildLoweringToArenaFor(pm, {});
}

/// There is no CSE on tensors: merged `tensor.empty` ops would share one
/// allocation, and keep it alive from the first of them to the last.
void crimp::buildLoweringToArenaFor(OpPassManager &pm,
                                    const TileAndFusePassOptions &processor) {
  buildInlining(pm);
  pm.addPass(createCheckCompilablePass());

  OpPassManager &onTensors = pm.nest<func::FuncOp>();
  onTensors.addPass(createCheckIndicesPass());
  onTensors.addPass(createPrepareTosaPass());
  onTensors.addPass(tosa::createTosaToLinalgNamed());
  onTensors.addPass(tosa::createTosaToLinalg());
  onTensors.addPass(createStartFromInfinityPass());
  onTensors.addPass(createTosaToTensorPass());
  onTensors.addPass(createCanonicalizerPass());
  onTensors.addPass(createNarrowScalesPass());
  onTensors.addPass(createTosaToArithPass(
      {/*includeApplyRescale=*/true, /*use32Bit=*/false}));
  onTensors.addPass(createCanonicalizerPass());
  pm.addPass(createTileAndFusePass(processor));
  pm.addNestedPass<func::FuncOp>(createCanonicalizerPass());
  pm.addNestedPass<func::FuncOp>(createFuseElementwisePass());

  pm.addPass(createConvertCrimpToMemRefPass());
  pm.addPass(createPruneBuffersPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(bufferization::createEmptyTensorEliminationPass());
  pm.addPass(createBufferizePass());

  OpPassManager &onBuffers = pm.nest<func::FuncOp>();
  onBuffers.addPass(createCSEPass());
  onBuffers.addPass(createCanonicalizerPass());
  // Nests of tiles are outlined while they are still `scf.for` ops. What reads
  // a carried buffer has to wait until that has a place of its own.
  pm.addPass(createOutlineKernelsPass());
  OpPassManager &onLoops = pm.nest<func::FuncOp>();
  onLoops.addPass(createForToWhileLoopPass());
  onLoops.addPass(createCopyCarriedBuffersPass());
  onLoops.addPass(createCanonicalizerPass());
  pm.addPass(createOutlineKernelsPass());
  pm.addNestedPass<func::FuncOp>(createPlanArenaPass());
}

void crimp::buildLoweringToLLVM(OpPassManager &pm, unsigned indexBitwidth) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createConvertLinalgToLoopsPass());
  functions.addPass(createConvertVectorToSCFPass(
      VectorTransferToSCFOptions().enableFullUnroll()));
  functions.addPass(memref::createExpandStridedMetadataPass());
  functions.addPass(createLowerAffinePass());
  functions.addPass(createSCFToControlFlowPass());
  // Few C libraries have the helpers that LLVM would call for bf16.
  functions.addPass(math::createMathExtendToSupportedTypes());
  functions.addPass(
      arith::createArithEmulateUnsupportedFloats({{"bf16"}, "f32"}));
  functions.addPass(
      arith::createArithExpandOpsPass({/*includeBf16=*/true, false, false}));
  functions.addPass(createConvertMathToLLVMPass());
  pm.addPass(createConvertMathToLibmPass());
  pm.addPass(createConvertCrimpToLLVMPass({indexBitwidth}));
  pm.addPass(createReconcileUnrealizedCastsPass());
}

void crimp::registerLoweringDialects(DialectRegistry &registry) {
  affine::registerValueBoundsOpInterfaceExternalModels(registry);
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  arith::registerValueBoundsOpInterfaceExternalModels(registry);
  func::registerInlinerExtension(registry);
  linalg::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerSubsetOpInterfaceExternalModels(registry);
  linalg::registerTilingInterfaceExternalModels(registry);
  linalg::registerValueBoundsOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  scf::registerValueBoundsOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
  tensor::registerSubsetOpInterfaceExternalModels(registry);
  tensor::registerValueBoundsOpInterfaceExternalModels(registry);
  vector::registerBufferizableOpInterfaceExternalModels(registry);
  vector::registerSubsetOpInterfaceExternalModels(registry);

  // Every stage of the lowering can then be read back.
  OpPassManager all(ModuleOp::getOperationName());
  buildLoweringToArena(all);
  buildLoweringToLLVM(all, /*indexBitwidth=*/64);
  all.getDependentDialects(registry);
}

namespace {
struct ArenaOptions : PassPipelineOptions<ArenaOptions> {
  Option<unsigned> vectorBits{*this, "vector-bits", llvm::cl::init(128)};
  Option<DotProduct> dot{*this, "dot", llvm::cl::init(DotProduct::None),
                         getDotProductValues()};
};

struct LLVMOptions : PassPipelineOptions<LLVMOptions> {
  Option<unsigned> indexBitwidth{*this, "index-bitwidth", llvm::cl::init(64)};
};
} // namespace

void crimp::registerLoweringPassesAndPipelines() {
  registerCrimpToLLVMPasses();
  PassPipelineRegistration<>("crimp-inline",
                             "Leave only public functions, with no calls",
                             buildInlining);
  PassPipelineRegistration<ArenaOptions>(
      "crimp-lower-to-arena", "Lower TOSA and crimp to kernels over one arena",
      [](OpPassManager &pm, const ArenaOptions &options) {
        buildLoweringToArenaFor(pm, {options.vectorBits, options.dot});
      });
  PassPipelineRegistration<LLVMOptions>(
      "crimp-lower-to-llvm", "Lower kernels and fetches to the LLVM dialect",
      [](OpPassManager &pm, const LLVMOptions &options) {
        buildLoweringToLLVM(pm, options.indexBitwidth);
      });
}
