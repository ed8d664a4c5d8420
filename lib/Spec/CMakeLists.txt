add_crimp_library(CrimpSpec NO_MLIR
  ParseSpec.cpp
  PrintSpec.cpp
  YamlTree.cpp
  LINK CrimpCodec CrimpHost
)
