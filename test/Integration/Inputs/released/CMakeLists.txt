cmake_minimum_required(VERSION 3.20)
project(Released LANGUAGES CXX)
find_package(Crimp 0.1 REQUIRED COMPONENTS Libraries)

file(STRINGS headers.txt headers)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(WRITE ${PROJECT_BINARY_DIR}/EveryHeader.h ${headers})

add_executable(released released.cpp)
target_include_directories(released PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(released PRIVATE Crimp::Driver)
foreach(name CArray ExecuTorch FlatBuffer NamedData Object TFLite Tosa Tvm Weights)
  target_link_libraries(released PRIVATE Crimp::Target${name})
endforeach()
