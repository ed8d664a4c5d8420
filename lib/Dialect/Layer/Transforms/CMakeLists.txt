add_crimp_library(CrimpLayerTransforms
  Bounds.cpp
  Candidates.cpp
  FuseDecodes.cpp
  LayOutWeights.cpp
  Legalize.cpp
  LinearSum.cpp
  Offers.cpp
  Place.cpp
  Plan.cpp
  PruneChannels.cpp
  Simplify.cpp
  LINK CrimpLayerDialect MLIRPass MLIRTransformUtils
)
