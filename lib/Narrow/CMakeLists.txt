add_crimp_library(CrimpNarrow
  Choices.cpp
  LiteRt.cpp
  Program.cpp
  Tables.cpp
  XnnpackLayers.cpp
  LINK CrimpFormatExecuTorch CrimpTFLiteDialect
)
