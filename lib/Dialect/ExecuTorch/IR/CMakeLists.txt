add_crimp_library(CrimpExecuTorchDialect
  Equivalence.cpp
  ExecuTorchOps.cpp
  ScratchModel.cpp
  Values.cpp
  LINK CrimpDialect
)
