add_crimp_library(CrimpLayerToEmitC
  CText.cpp
  Header.cpp
  LayerToEmitC.cpp
  Measure.cpp
  OtherCalls.cpp
  Program.cpp
  RecurrentCalls.cpp
  SelfTest.cpp
  WeightedCalls.cpp
  LINK CrimpLayerDialect MLIREmitCDialect MLIRPass
)
