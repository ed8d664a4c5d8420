add_crimp_library(CrimpTargetTosa
  Equivalence.cpp
  Export.cpp
  Import.cpp
  LINK CrimpHost CrimpLayout CrimpTosaToCrimp MLIRBytecodeWriter MLIRParser
)
