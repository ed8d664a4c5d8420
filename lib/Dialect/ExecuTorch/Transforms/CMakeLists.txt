add_crimp_library(CrimpExecuTorchTransforms
  FoldLookups.cpp
  LowerDecodes.cpp
  PruneValues.cpp
  SetLayout.cpp
  LINK CrimpExecuTorchDialect MLIRPass
)
