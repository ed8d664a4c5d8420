# Naming CrimpHost puts it ahead of libLLVM.so, which it would otherwise pull in.
add_crimp_tool(crimp crimp/main.cpp LINK CrimpTool CrimpHost)
add_crimp_tool(crimp-opt crimp-opt/crimp-opt.cpp ALL_LLVM
  LINK CrimpGenerate CrimpProcess CrimpToLLVM MLIROptLib MLIRTransforms)
add_crimp_tool(crimp-translate crimp-translate/crimp-translate.cpp
  LINK CrimpDriver CrimpProcess MLIRBytecodeWriter MLIRParser)
add_crimp_tool(crimp-run NO_MLIR crimp-run/crimp-run.cpp crimp-run/Batch.cpp
  crimp-run/RunPipeline.cpp LINK CrimpPipeline CrimpProcess)
add_crimp_tool(crimp-compile crimp-compile/crimp-compile.cpp ALL_LLVM
  LINK CrimpCompile CrimpProcess)
add_crimp_plugin(CrimpPlugin crimp-plugin/crimp-plugin.cpp
  LINK CrimpToLLVM CrimpTosaToCrimp)
target_compile_definitions(CrimpPlugin PRIVATE CRIMP_VERSION="${PROJECT_VERSION}")
