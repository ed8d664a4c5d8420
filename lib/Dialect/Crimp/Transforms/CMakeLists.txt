add_crimp_library(CrimpTransforms
  Aliases.cpp
  ApplySpec.cpp
  Candidate.cpp
  DedupeBuffers.cpp
  Encode.cpp
  FoldDecodes.cpp
  InsertDecodes.cpp
  Palettize.cpp
  Plan.cpp
  PruneBuffers.cpp
  Search.cpp
  SetTarget.cpp
  LINK CrimpDialect CrimpSpec MLIRPass
)
