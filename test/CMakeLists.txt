find_package(GTest CONFIG REQUIRED)
find_program(CRIMP_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

add_subdirectory(Fuzz)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *Test.cpp)
list(FILTER unit_tests EXCLUDE REGEX "/Format/Weights/")
add_crimp_tool(crimp-unit-tests NO_MLIR ${unit_tests}
  LINK CrimpCodec CrimpLayout CrimpPipeline CrimpPlainReaders CrimpReport
       CrimpSpec CrimpFormatCArray
       GTest::gmock GTest::gtest_main
)
# Optimising the assertion macros takes longer than running the tests.
target_compile_options(crimp-unit-tests PRIVATE -O0)
# Test files name their helpers alike.
set_target_properties(crimp-unit-tests PROPERTIES UNITY_BUILD OFF)

# What needs MLIR is apart, so that a build with sanitizers can leave it out.
add_crimp_tool(crimp-weights-tests NO_MLIR Format/Weights/WeightsTest.cpp
  LINK CrimpCodec CrimpFormatWeights GTest::gtest_main
)
target_compile_options(crimp-weights-tests PRIVATE -O0)
add_dependencies(crimp-weights-tests CrimpGenerated)

# The part of the unit tests that is worth building under ThreadSanitizer.
add_executable(crimp-thread-tests EXCLUDE_FROM_ALL Runtime/ThreadsTest.cpp
  Pipeline/ExecutorTest.cpp)
target_link_libraries(crimp-thread-tests PRIVATE CrimpPipeline GTest::gmock
  GTest::gtest_main)

set_property(TARGET crimp-unit-tests crimp-weights-tests crimp-thread-tests
  APPEND PROPERTY COMPILE_DEFINITIONS
  CRIMP_GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/Golden/Inputs")

file(CONFIGURE OUTPUT lit.site.cfg.py @ONLY CONTENT [[
config.crimp_tools_dir = r"@CMAKE_RUNTIME_OUTPUT_DIRECTORY@"
config.crimp_libraries_dir = r"@CMAKE_ARCHIVE_OUTPUT_DIRECTORY@"
config.crimp_build_dir = r"@PROJECT_BINARY_DIR@"
config.crimp_package_dir = r"@CRIMP_INSTALL_PACKAGEDIR@"
config.c_compiler = r"@CMAKE_C_COMPILER@"
config.cxx_compiler = r"@CMAKE_CXX_COMPILER@"
config.sanitizers = r"@CRIMP_SANITIZE@"
config.llvm_tools_dir = r"@LLVM_TOOLS_BINARY_DIR@"
config.test_exec_root = r"@CMAKE_CURRENT_BINARY_DIR@"
lit_config.load_config(config, r"@CMAKE_CURRENT_SOURCE_DIR@/lit.cfg.py")
]])

add_custom_target(check-crimp-unit
  COMMAND crimp-unit-tests --gtest_brief=1
  USES_TERMINAL
)
add_custom_target(check-crimp-weights
  COMMAND crimp-weights-tests --gtest_brief=1
  USES_TERMINAL
)
add_custom_target(check-crimp-threads
  COMMAND crimp-thread-tests --gtest_brief=1
  USES_TERMINAL
)
add_custom_target(check-crimp-lit
  COMMAND ${CRIMP_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS crimp crimp-compile crimp-fuzz crimp-opt crimp-run crimp-translate
          CrimpLibraries CrimpPlugin
  USES_TERMINAL
)
add_custom_target(check-crimp)
add_dependencies(check-crimp check-crimp-unit check-crimp-weights
  check-crimp-lit)

# For a build with CRIMP_SANITIZE: the unit tests, and those of lit's that run
# the importers, the passes and the exporters.
set(sanitized_suites Conversion Dialect Driver Format Fuzz Golden)
list(TRANSFORM sanitized_suites PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_target(check-crimp-sanitized
  COMMAND ${CRIMP_LIT} --succinct --verbose ${sanitized_suites}
  DEPENDS crimp crimp-compile crimp-fuzz crimp-opt crimp-run crimp-translate
  USES_TERMINAL
)
add_dependencies(check-crimp-sanitized check-crimp-unit check-crimp-weights)
