add_crimp_tool(crimp crimp/main.cpp LINK CrimpTool)
add_crimp_tool(crimp-opt crimp-opt/crimp-opt.cpp ALL_LLVM
  LINK CrimpDriver CrimpToLLVM MLIROptLib MLIRTransforms)
add_crimp_tool(crimp-translate crimp-translate/crimp-translate.cpp
  LINK CrimpDriver MLIRBytecodeWriter MLIRParser)
add_crimp_tool(crimp-run NO_MLIR crimp-run/crimp-run.cpp crimp-run/Batch.cpp
  crimp-run/RunPipeline.cpp LINK CrimpLayout CrimpPipeline CrimpReport)
target_compile_definitions(crimp-run PRIVATE CRIMP_VERSION="${PROJECT_VERSION}")
add_crimp_tool(crimp-compile crimp-compile/crimp-compile.cpp ALL_LLVM
  LINK CrimpCompile)
target_compile_definitions(crimp-compile PRIVATE CRIMP_VERSION="${PROJECT_VERSION}")
add_crimp_plugin(CrimpPlugin crimp-plugin/crimp-plugin.cpp
  LINK CrimpToLLVM CrimpTosaToCrimp)
target_compile_definitions(CrimpPlugin PRIVATE CRIMP_VERSION="${PROJECT_VERSION}")
