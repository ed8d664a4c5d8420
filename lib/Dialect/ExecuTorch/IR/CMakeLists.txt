add_crimp_library(CrimpExecuTorchDialect
  Equivalence.cpp
  ExecuTorchOps.cpp
  ScratchModel.cpp
  LINK CrimpDialect
)
