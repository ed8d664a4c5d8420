add_crimp_library(CrimpRuntime NO_MLIR
  Decode.cpp
  DecodeFloat.cpp
  DecodeHuffman.cpp
  DecodeLut.cpp
  DecodePrune.cpp
)
