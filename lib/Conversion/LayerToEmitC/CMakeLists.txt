add_crimp_library(CrimpLayerToEmitC
  AxisCalls.cpp
  CText.cpp
  CustomCalls.cpp
  Header.cpp
  LayerToEmitC.cpp
  Measure.cpp
  MovementCalls.cpp
  OtherCalls.cpp
  Program.cpp
  RecurrentCalls.cpp
  SelfTest.cpp
  WeightedCalls.cpp
  LINK CrimpFormatCArray CrimpLayerDialect MLIREmitCDialect MLIRPass
)
