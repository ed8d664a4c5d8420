cmake_minimum_required(VERSION 3.25)

# Trait identity in MLIR rests on type names as clang prints them, so default to
# the compiler that built Debian's libraries.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER clang-22)
  set(CMAKE_CXX_COMPILER clang++-22)
endif()

project(Crimp VERSION 0.2.0 LANGUAGES C CXX)

option(CRIMP_BUILD_TESTS "Build the unit tests and configure lit" ON)
option(CRIMP_WERROR "Treat compiler warnings as errors" OFF)
set(CRIMP_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Assertions stay on: a crash is better than a wrong model.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_program(CRIMP_FLATC flatc REQUIRED)
list(APPEND CMAKE_MODULE_PATH
  ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR} ${PROJECT_SOURCE_DIR}/cmake)
include(TableGen)
include(AddLLVM)
include(AddMLIR)

include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)
add_compile_options(-Wall -Wextra -Wno-unused-parameter -fno-exceptions
  -Wno-deprecated-declarations # libstdc++ 12 warns about its own stable_sort.
  -ffunction-sections -fdata-sections $<$<BOOL:${CRIMP_WERROR}>:-Werror>)
if(CRIMP_SANITIZE)
  # Optimising takes longer than the tests that run on such a build.
  add_compile_options(-fsanitize=${CRIMP_SANITIZE} -fno-sanitize-recover=all -O0)
  add_link_options(-fsanitize=${CRIMP_SANITIZE})
endif()
if(CRIMP_SANITIZE OR SKBUILD)
  # Each source would compile upstream's inline functions anew. That is slow with
  # sanitizers, and buys nothing for pip, which builds only once.
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()

include(InstallCrimp)
include(AddCrimp)
include(Codecs)
add_subdirectory(include/crimp)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
crimp_install_package()
if(CRIMP_BUILD_TESTS)
  add_subdirectory(test)
endif()
