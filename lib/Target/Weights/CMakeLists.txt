add_crimp_library(CrimpTargetWeights
  Export.cpp
  Read.cpp
  Weights.cpp
  LINK CrimpRuntime CrimpTargetExecuTorch
)
