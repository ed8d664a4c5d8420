add_crimp_library(CrimpFormatExecuTorch
  ExportProgram.cpp
  ExternalData.cpp
  FlatTensor.cpp
  ImportProgram.cpp
  ProgramBytes.cpp
  Segments.cpp
  Xnnpack.cpp
  LINK CrimpExecuTorchTransforms CrimpFormatFlatBuffer CrimpFormatNamedData
)
crimp_embed_tables(CrimpFormatExecuTorch FlatTensorTables)
crimp_embed_tables(CrimpFormatExecuTorch ProgramTables)
crimp_embed_tables(CrimpFormatExecuTorch XnnpackTables)
