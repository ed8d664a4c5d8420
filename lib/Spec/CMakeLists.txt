add_crimp_library(CrimpSpec NO_MLIR
  ParseSpec.cpp
  PrintSpec.cpp
  YamlText.cpp
  YamlTree.cpp
  LINK CrimpCodec CrimpHost
)
