add_crimp_library(CrimpCompile
  Compile.cpp
  CompiledLibrary.cpp
  Stages.cpp
  LINK CrimpDriver CrimpPipeline CrimpTargetObject CrimpTargetTosa CrimpToLLVM
       CrimpTosaToCrimp
)
