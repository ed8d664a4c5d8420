add_crimp_library(CrimpTFLiteToLayer
  Arithmetic.cpp
  Elementwise.cpp
  Images.cpp
  Movement.cpp
  Operator.cpp
  Reductions.cpp
  TFLiteToLayer.cpp
  LINK CrimpLayerDialect CrimpTFLiteDialect MLIRPass
)
