add_crimp_library(CrimpFormatNamedData
  Equivalence.cpp
  Layouts.cpp
  NamedData.cpp
  Safetensors.cpp
  LINK CrimpExecuTorchDialect CrimpLayout
)
