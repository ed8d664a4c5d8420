add_crimp_library(CrimpPipeline NO_MLIR
  Device.cpp
  Executor.cpp
  Graph.cpp
  JsonNode.cpp
  LoadStages.cpp
  ParseConfig.cpp
  Pipeline.cpp
  PrintConfig.cpp
  LINK CrimpHost pthread
)
