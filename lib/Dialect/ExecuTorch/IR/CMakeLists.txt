add_crimp_library(CrimpExecuTorchDialect
  Equivalence.cpp
  ExecuTorchOps.cpp
  MethodEditor.cpp
  ScratchModel.cpp
  Values.cpp
  LINK CrimpDialect
)
