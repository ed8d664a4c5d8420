list(TRANSFORM CRIMP_CODECS APPEND .cpp OUTPUT_VARIABLE encoders)
add_crimp_library(CrimpCodec NO_MLIR
  ${encoders}
  Allocation.cpp
  Blocks.cpp
  CodeTree.cpp
  Codec.cpp
  Histogram.cpp
  KMeans.cpp
  LinkEstimate.cpp
  Metric.cpp
  Palette.cpp
  PlaneCode.cpp
  Precision.cpp
  Reorder.cpp
  TableSharing.cpp
  LINK CrimpRuntime LLVMSupport
)
crimp_use_eigen(CrimpCodec)
