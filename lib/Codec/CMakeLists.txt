add_crimp_library(CrimpCodec NO_MLIR
  CodeTree.cpp
  Codec.cpp
  Float.cpp
  Histogram.cpp
  Huffman.cpp
  Lut.cpp
  PlaneCode.cpp
  Prune.cpp
  TableSharing.cpp
  LINK CrimpRuntime LLVMSupport
)
