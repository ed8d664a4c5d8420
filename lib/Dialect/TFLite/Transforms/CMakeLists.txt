add_crimp_library(CrimpTFLiteTransforms
  ExpandZeroPoints.cpp
  FoldConstants.cpp
  InlineBuffers.cpp
  MergeSlices.cpp
  PlanArena.cpp
  PruneOpcodes.cpp
  Slice.cpp
  Strip.cpp
  LINK CrimpTFLiteDialect MLIRPass
)
