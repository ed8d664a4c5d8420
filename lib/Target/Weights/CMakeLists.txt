add_crimp_library(CrimpTargetWeights
  Convert.cpp
  Export.cpp
  Merge.cpp
  Read.cpp
  Weights.cpp
  LINK CrimpRuntime CrimpTargetExecuTorch
)
