add_crimp_tool(crimp crimp/crimp.cpp crimp/Flags.cpp LINK CrimpDriver)
target_compile_definitions(crimp PRIVATE CRIMP_VERSION="${PROJECT_VERSION}")
add_crimp_tool(crimp-opt crimp-opt/crimp-opt.cpp
  LINK CrimpDriver MLIROptLib MLIRTransforms)
add_crimp_tool(crimp-translate crimp-translate/crimp-translate.cpp
  LINK CrimpDriver MLIRBytecodeWriter MLIRParser)
