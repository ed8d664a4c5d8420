add_crimp_library(CrimpTFLiteToLayer
  Arithmetic.cpp
  Elementwise.cpp
  Images.cpp
  Movement.cpp
  Operator.cpp
  Recurrent.cpp
  Reductions.cpp
  TFLiteToLayer.cpp
  Variables.cpp
  LINK CrimpLayerDialect CrimpTFLiteDialect MLIRPass
)
