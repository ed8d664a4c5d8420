# What utils/bench-decoders runs. Nothing here is installed or built by default.

add_executable(crimp-encode-records encode-records.cpp)
target_link_libraries(crimp-encode-records PRIVATE CrimpCodec)

find_package(benchmark CONFIG QUIET)
if(benchmark_FOUND)
  add_executable(crimp-time-decoders time-decoders.cpp)
  target_link_libraries(crimp-time-decoders PRIVATE CrimpRuntime LLVMSupport
    benchmark::benchmark zstd)
endif()

# The script builds this firmware itself. The target is for clang-tidy.
add_library(CrimpCountInstructions OBJECT count-instructions.cpp)
target_include_directories(CrimpCountInstructions PRIVATE
  ${PROJECT_SOURCE_DIR}/examples/cortex-m)
