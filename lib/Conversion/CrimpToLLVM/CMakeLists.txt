add_crimp_library(CrimpToLLVM
  Bufferize.cpp
  CheckCompilable.cpp
  CopyCarriedBuffers.cpp
  CrimpToLLVM.cpp
  CrimpToMemRef.cpp
  FixShapes.cpp
  FuseElementwise.cpp
  LocateInFile.cpp
  OutlineKernels.cpp
  PassPipelines.cpp
  PlanArena.cpp
  SelectFunction.cpp
  SplitStages.cpp
  StageCuts.cpp
  PrepareTosa.cpp
  StartFromInfinity.cpp
  LINK CrimpDialect CrimpLayout MLIRAffineToStandard MLIRArithToLLVM
       MLIRArithTransforms MLIRArithValueBoundsOpInterfaceImpl
       MLIRBufferizationTransforms MLIRControlFlowToLLVM
       MLIRFuncInlinerExtension MLIRFuncToLLVM MLIRIndexToLLVM
       MLIRLinalgTransforms MLIRMathToLibm MLIRMathToLLVM MLIRMathTransforms
       MLIRMemRefToLLVM MLIRMemRefTransforms MLIRReconcileUnrealizedCasts
       MLIRSCFToControlFlow MLIRSCFTransforms MLIRTensorInferTypeOpInterfaceImpl
       MLIRTensorTransforms MLIRTosaToArith MLIRTosaToLinalg MLIRTosaToSCF
       MLIRTosaToTensor MLIRTosaTransforms MLIRTransforms MLIRUBToLLVM
)
