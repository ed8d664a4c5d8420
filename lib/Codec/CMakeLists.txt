add_crimp_library(CrimpCodec NO_MLIR
  CodeTree.cpp
  Codec.cpp
  Histogram.cpp
  Huffman.cpp
  Lut.cpp
  Prune.cpp
  TableSharing.cpp
  LINK CrimpRuntime LLVMSupport
)
