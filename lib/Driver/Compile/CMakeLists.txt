add_crimp_library(CrimpCompile
  Compile.cpp
  CompiledLibrary.cpp
  LINK CrimpDriver CrimpTargetObject CrimpTargetTosa CrimpToLLVM CrimpTosaToCrimp
)
