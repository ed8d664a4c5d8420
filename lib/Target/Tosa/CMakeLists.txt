add_crimp_library(CrimpTargetTosa
  Equivalence.cpp
  Export.cpp
  Import.cpp
  ParseIR.cpp
  LINK CrimpHost CrimpLayout CrimpTosaToCrimp MLIRBytecodeWriter MLIRParser
)
