list(TRANSFORM CRIMP_CODECS APPEND .cpp OUTPUT_VARIABLE encoders)
add_crimp_library(CrimpCodec NO_MLIR
  ${encoders}
  Allocation.cpp
  CodeTree.cpp
  Codec.cpp
  Histogram.cpp
  KMeans.cpp
  LinkEstimate.cpp
  Palette.cpp
  PlaneCode.cpp
  TableSharing.cpp
  LINK CrimpRuntime LLVMSupport
)
