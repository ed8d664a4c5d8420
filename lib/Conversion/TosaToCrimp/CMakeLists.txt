add_crimp_library(CrimpTosaToCrimp
  AllowList.cpp
  CrimpToTosa.cpp
  Decompose.cpp
  FoldWeights.cpp
  InlineConstants.cpp
  NumberWeights.cpp
  Operators.cpp
  PassPipelines.cpp
  SaturateQuantize.cpp
  StorageTypes.cpp
  TosaToCrimp.cpp
  LINK CrimpTransforms MLIRArithDialect MLIRControlFlowDialect MLIRQuantDialect
       MLIRSCFDialect MLIRTensorDialect MLIRTosaDialect MLIRTosaTransforms
       MLIRTransformUtils
)
