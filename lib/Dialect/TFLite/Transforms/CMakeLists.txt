add_crimp_library(CrimpTFLiteTransforms
  ExpandZeroPoints.cpp
  MergeSlices.cpp
  PruneOpcodes.cpp
  Slice.cpp
  Strip.cpp
  LINK CrimpTFLiteDialect MLIRPass
)
