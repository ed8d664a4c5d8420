# LANGUAGE is C or CXX. Models come from the folder "my models" beside this file.
cmake_minimum_required(VERSION 3.20)
project(Firmware LANGUAGES ${LANGUAGE})

find_package(Crimp 0.1 REQUIRED)
set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra -Werror ${PROCESSOR})
add_link_options(${PROCESSOR})

set_source_files_properties(main.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(firmware main.c)
crimp_add_model(firmware "my models/digits v2.tflite"
  STRIP all CODECS lut huffman MAX_ARENA unlimited FLAGS --max-slowdown=50)
crimp_add_model(firmware "my models/digits v2.tflite" NAME by_spec
  SPEC "my models/the spec.yaml")
add_subdirectory(layers)
target_link_libraries(firmware m)
