add_crimp_library(CrimpTFLiteTransforms
  MergeSlices.cpp
  PruneOpcodes.cpp
  Slice.cpp
  Strip.cpp
  LINK CrimpTFLiteDialect MLIRPass
)
