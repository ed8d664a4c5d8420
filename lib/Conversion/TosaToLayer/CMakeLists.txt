add_crimp_library(CrimpTosaToLayer
  ByteFunctions.cpp
  Elementwise.cpp
  Movement.cpp
  Rescales.cpp
  TosaToLayer.cpp
  Windows.cpp
  LINK CrimpLayerDialect CrimpTosaToCrimp
)
