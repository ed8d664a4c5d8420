add_crimp_library(CrimpFormatTvm
  Read.cpp
  TvmFile.cpp
  Write.cpp
  LINK CrimpFormatWeights
)
