add_crimp_library(CrimpTargetExecuTorch
  ExportProgram.cpp
  ExternalData.cpp
  FlatTensor.cpp
  ImportProgram.cpp
  ProgramBytes.cpp
  Segments.cpp
  LINK CrimpExecuTorchTransforms CrimpTargetFlatBuffer CrimpTargetNamedData
)
crimp_embed_tables(CrimpTargetExecuTorch FlatTensorTables)
crimp_embed_tables(CrimpTargetExecuTorch ProgramTables)
