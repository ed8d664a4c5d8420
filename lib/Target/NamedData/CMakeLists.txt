add_crimp_library(CrimpTargetNamedData
  NamedData.cpp
  Safetensors.cpp
  LINK CrimpExecuTorchDialect CrimpLayout
)
