add_crimp_library(CrimpFormatWeights
  Convert.cpp
  Export.cpp
  Merge.cpp
  Read.cpp
  Weights.cpp
  LINK CrimpRuntime CrimpFormatExecuTorch
)
