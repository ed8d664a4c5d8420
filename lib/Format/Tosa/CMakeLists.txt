add_crimp_library(CrimpFormatTosa
  Equivalence.cpp
  Export.cpp
  IRLimits.cpp
  Import.cpp
  OtherSyntax.cpp
  ParseIR.cpp
  ScalarResources.cpp
  LINK CrimpHost CrimpLayout CrimpTosaToCrimp MLIRBytecodeWriter MLIRParser
)
