add_crimp_library(CrimpTargetTvm
  Read.cpp
  TvmFile.cpp
  Write.cpp
  LINK CrimpTargetWeights
)
