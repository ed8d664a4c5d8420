add_crimp_library(CrimpTargetNamedData
  Equivalence.cpp
  Layouts.cpp
  NamedData.cpp
  Safetensors.cpp
  LINK CrimpExecuTorchDialect CrimpLayout
)
