add_crimp_library(CrimpFormatTosa
  Equivalence.cpp
  Export.cpp
  Import.cpp
  ParseIR.cpp
  LINK CrimpHost CrimpLayout CrimpTosaToCrimp MLIRBytecodeWriter MLIRParser
)
