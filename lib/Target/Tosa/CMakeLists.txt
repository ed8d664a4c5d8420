add_crimp_library(CrimpTargetTosa
  Equivalence.cpp
  Export.cpp
  Import.cpp
  LINK CrimpLayout CrimpTosaToCrimp MLIRBytecodeWriter MLIRParser
)
