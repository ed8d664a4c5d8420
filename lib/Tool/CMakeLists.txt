add_crimp_library(CrimpTool Flags.cpp Main.cpp Run.cpp LINK CrimpDriver)
target_compile_definitions(CrimpTool PRIVATE CRIMP_VERSION="${PROJECT_VERSION}")
