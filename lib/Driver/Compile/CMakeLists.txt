add_crimp_library(CrimpCompile
  Compile.cpp
  CompiledLibrary.cpp
  Stages.cpp
  LINK CrimpDriver CrimpPipeline CrimpFormatObject CrimpFormatTosa CrimpToLLVM
       CrimpTosaToCrimp
)
target_include_directories(CrimpCompile PRIVATE ..)
