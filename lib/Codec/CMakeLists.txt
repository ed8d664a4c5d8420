add_crimp_library(CrimpCodec NO_MLIR
  Allocation.cpp
  CodeTree.cpp
  Codec.cpp
  Float.cpp
  Histogram.cpp
  Huffman.cpp
  KMeans.cpp
  LinkEstimate.cpp
  Lut.cpp
  Palette.cpp
  PlaneCode.cpp
  Prune.cpp
  TableSharing.cpp
  LINK CrimpRuntime LLVMSupport
)
