cmake_minimum_required(VERSION 3.20)
project(DataLoader LANGUAGES C CXX)

find_package(Crimp 0.1 REQUIRED COMPONENTS Runtime)
find_package(executorch REQUIRED)

add_executable(run-compressed main.cpp)
set_target_properties(run-compressed PROPERTIES
  CXX_STANDARD ${EXECUTORCH_CXX_STANDARD})
target_include_directories(run-compressed SYSTEM PRIVATE ${EXECUTORCH_INCLUDE_DIRS})
target_compile_definitions(run-compressed PRIVATE ${EXECUTORCH_COMPILE_DEFINITIONS})
# Kernels and backends register themselves, so nothing names their libraries.
target_link_options(run-compressed PRIVATE LINKER:--no-as-needed)
target_link_libraries(run-compressed PRIVATE Crimp::Runtime ${EXECUTORCH_LIBRARIES})
