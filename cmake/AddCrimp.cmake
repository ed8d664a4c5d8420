# Helpers that declare crimp's libraries, tools and generated files.

add_custom_target(CrimpGenerated)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(CrimpPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_precompile_headers(CrimpPrecompiled PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

function(_crimp_use_mlir target)
  target_precompile_headers(${target} REUSE_FROM CrimpPrecompiled)
  add_dependencies(${target} CrimpGenerated)
endfunction()

# add_crimp_library(name sources... [NO_MLIR] [PRECOMPILE headers...]
#                   [LINK libraries...])
#
# PRECOMPILE is for large headers that most sources of only this library need.
# Outside test/, CrimpName is also installed, and exported as Crimp::Name.
function(add_crimp_library name)
  cmake_parse_arguments(ARG "NO_MLIR" "" "LINK;PRECOMPILE" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  if(ARG_PRECOMPILE)
    target_precompile_headers(${name} PRIVATE
      ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h ${ARG_PRECOMPILE})
    add_dependencies(${name} CrimpGenerated)
  elseif(NOT ARG_NO_MLIR)
    _crimp_use_mlir(${name})
  endif()
  crimp_install_library(${name})
endfunction()

# add_crimp_tool(name sources... [NO_MLIR] [ALL_LLVM] [LINK libraries...])
#
# Debian's static MLIR libraries name libLLVM.so, which takes 20 ms to load.
# With the static LLVM archives ahead of it, --as-needed drops it. ALL_LLVM is
# for a tool that needs more of LLVM than its support library.
#
# Outside test/, the tool is also installed, as a component of the same name.
function(add_crimp_tool name)
  cmake_parse_arguments(ARG "NO_MLIR;ALL_LLVM" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_options(${name} PRIVATE -fuse-ld=lld LINKER:--as-needed
    LINKER:--gc-sections $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
  if(ARG_ALL_LLVM)
    file(GLOB archives ${LLVM_LIBRARY_DIR}/libLLVM*.a)
    target_link_options(${name} PRIVATE ${archives})
  endif()
  target_link_libraries(${name} PRIVATE ${ARG_LINK} LLVMSupport)
  if(NOT ARG_NO_MLIR)
    # A precompiled header fits only the flags that made it.
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${name} PRIVATE -fPIC)
    _crimp_use_mlir(${name})
  endif()
  crimp_install_tool(${name})
endfunction()

# add_crimp_plugin(name sources... LINK libraries...)
#
# A plugin must share its host's MLIR and LLVM. So it takes crimp's archives as
# plain files, without the static libraries that their targets would bring.
function(add_crimp_plugin name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} MODULE ${ARG_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES PREFIX "" DEFINE_SYMBOL "")
  _crimp_use_mlir(${name})

  set(archives)
  while(ARG_LINK)
    list(POP_FRONT ARG_LINK library)
    if(library MATCHES "^Crimp" AND NOT library IN_LIST archives)
      list(APPEND archives ${library})
      get_target_property(needed ${library} LINK_LIBRARIES)
      list(APPEND ARG_LINK ${needed})
    endif()
  endwhile()
  add_dependencies(${name} ${archives})
  # lld resolves archives in any order.
  list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
  target_link_libraries(${name} PRIVATE ${archives} MLIR LLVM)
  target_link_options(${name} PRIVATE -fuse-ld=lld LINKER:-z,defs)
  install(TARGETS ${name} COMPONENT Plugin DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

# crimp_tablegen(path/Name.td output flags [output flags...])
#
# Writes each output beside the .td file, in the build tree.
function(crimp_tablegen source)
  get_filename_component(folder ${source} DIRECTORY)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  set(LLVM_TARGET_DEFINITIONS ${source})
  while(ARGN)
    list(POP_FRONT ARGN output flags)
    separate_arguments(flags)
    mlir_tablegen(${folder}/${output} ${flags})
  endwhile()
  string(MAKE_C_IDENTIFIER ${source} target)
  add_public_tablegen_target(${target})
  add_dependencies(CrimpGenerated ${target})
endfunction()

# crimp_embed(target file)
#
# Lets the target's sources `#include "<file name>.inc"` for the file's bytes.
function(crimp_embed target file)
  get_filename_component(name ${file} NAME)
  get_filename_component(file ${file} ABSOLUTE)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.inc)
  add_custom_command(OUTPUT ${output} DEPENDS ${file}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  target_sources(${target} PRIVATE ${output})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Compiles Name.fbs for reflection and embeds it as Name.bfbs.inc.
function(crimp_embed_tables target name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.fbs)
  set(binary ${CMAKE_CURRENT_BINARY_DIR}/${name}.bfbs)
  add_custom_command(OUTPUT ${binary} DEPENDS ${source}
    COMMAND ${CRIMP_FLATC} --binary --schema --bfbs-builtins --no-warnings
            -o ${CMAKE_CURRENT_BINARY_DIR} ${source})
  crimp_embed(${target} ${binary})
endfunction()

# Only the target's own sources see Eigen, so its users need not have it.
function(crimp_use_eigen target)
  find_package(Eigen3 3.4 REQUIRED NO_MODULE)
  target_include_directories(${target} SYSTEM PRIVATE ${EIGEN3_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE EIGEN_MPL2_ONLY EIGEN_NO_DEBUG)
endfunction()
