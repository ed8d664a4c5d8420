add_crimp_library(CrimpExecuTorchTransforms
  FoldLookups.cpp
  FoldRowLookups.cpp
  LowerDecodes.cpp
  PruneValues.cpp
  RowLookups.cpp
  SetLayout.cpp
  LINK CrimpExecuTorchDialect MLIRPass
)
