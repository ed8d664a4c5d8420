add_crimp_library(CrimpLayerDialect
  Arena.cpp
  Kernels.cpp
  Layer.cpp
  LayerOps.cpp
  Stages.cpp
  Verifiers.cpp
  WeightLayout.cpp
  Work.cpp
  LINK CrimpDialect CrimpLayout
)
