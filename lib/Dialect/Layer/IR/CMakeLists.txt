add_crimp_library(CrimpLayerDialect
  Arena.cpp
  Builder.cpp
  FloatForms.cpp
  Kernels.cpp
  Layer.cpp
  LayerOps.cpp
  Refusals.cpp
  Stages.cpp
  Verifiers.cpp
  WeightLayout.cpp
  Work.cpp
  LINK CrimpDialect CrimpLayout MLIRInferTypeOpInterface
)
