add_crimp_library(CrimpToLLVM
  Blocking.cpp
  Bufferize.cpp
  CheckCompilable.cpp
  CheckIndices.cpp
  CopyCarriedBuffers.cpp
  CrimpToLLVM.cpp
  CrimpToMemRef.cpp
  FixShapes.cpp
  FuseElementwise.cpp
  LocateInFile.cpp
  NarrowScales.cpp
  OutlineKernels.cpp
  PackWeights.cpp
  PassPipelines.cpp
  PlanArena.cpp
  SelectFunction.cpp
  SplitStages.cpp
  StageCuts.cpp
  PrepareTosa.cpp
  StartFromInfinity.cpp
  TileAndFuse.cpp
  TileBuilder.cpp
  TileChannelwise.cpp
  TileProduct.cpp
  WindowedOp.cpp
  PRECOMPILE <mlir/Dialect/LLVMIR/LLVMDialect.h>
             <mlir/Dialect/Linalg/Transforms/Transforms.h>
             <mlir/Dialect/Tosa/IR/TosaOps.h>
  LINK CrimpDialect CrimpLayout CrimpTransforms MLIRAffineToStandard MLIRArithToLLVM
       MLIRArithTransforms MLIRArithValueBoundsOpInterfaceImpl
       MLIRBufferizationTransforms MLIRControlFlowToLLVM
       MLIRFuncInlinerExtension MLIRFuncToLLVM MLIRIndexToLLVM
       MLIRLinalgTransforms MLIRMathToLibm MLIRMathToLLVM MLIRMathTransforms
       MLIRMemRefToLLVM MLIRMemRefTransforms MLIRReconcileUnrealizedCasts
       MLIRSCFToControlFlow MLIRSCFTransforms MLIRTensorInferTypeOpInterfaceImpl
       MLIRTensorTransforms MLIRTosaToArith MLIRTosaToLinalg MLIRTosaToSCF
       MLIRTosaToTensor MLIRTosaTransforms MLIRTransforms MLIRUBToLLVM
       MLIRVectorToLLVM MLIRVectorToSCF MLIRVectorTransforms
)
