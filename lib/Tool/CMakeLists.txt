add_crimp_library(CrimpProcess NO_MLIR Process.cpp LINK CrimpLayout CrimpReport)
target_compile_definitions(CrimpProcess PRIVATE CRIMP_VERSION="${PROJECT_VERSION}")

add_crimp_library(CrimpTool Flags.cpp Invocation.cpp Main.cpp
  PassDebugging.cpp Run.cpp
  LINK CrimpGenerate CrimpProcess)
