find_package(GTest CONFIG REQUIRED)
find_program(CRIMP_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *Test.cpp)
add_crimp_tool(crimp-unit-tests NO_MLIR ${unit_tests}
  LINK CrimpCodec CrimpLayout CrimpReport CrimpSpec CrimpTargetCArray
       GTest::gmock GTest::gtest_main
)
# Optimising the assertion macros takes longer than running the tests.
target_compile_options(crimp-unit-tests PRIVATE -O0)

file(CONFIGURE OUTPUT lit.site.cfg.py @ONLY CONTENT [[
config.crimp_tools_dir = r"@CMAKE_RUNTIME_OUTPUT_DIRECTORY@"
config.llvm_tools_dir = r"@LLVM_TOOLS_BINARY_DIR@"
config.test_exec_root = r"@CMAKE_CURRENT_BINARY_DIR@"
lit_config.load_config(config, r"@CMAKE_CURRENT_SOURCE_DIR@/lit.cfg.py")
]])

add_custom_target(check-crimp-unit
  COMMAND crimp-unit-tests --gtest_brief=1
  USES_TERMINAL
)
add_custom_target(check-crimp-lit
  COMMAND ${CRIMP_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS crimp crimp-opt crimp-translate
  USES_TERMINAL
)
add_custom_target(check-crimp)
add_dependencies(check-crimp check-crimp-unit check-crimp-lit)
