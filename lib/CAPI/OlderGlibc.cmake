# Lets a library that is linked on a new glibc load on 2.27.
#
# The linker binds each symbol to its newest version, and the static libraries of
# LLVM and libstdc++ are compiled already, so only the link can ask for less. Going
# below 2.27 would lose memfd_create, and today's expf and logf, on whose last bit
# the tables of generated C depend.

# _crimp_link_stub(target soname symbol@version...)
#
# These functions moved into libc.so.6 under new versions, and an older loader
# accepts them only from the library that they were in. So the linker is shown a
# stand-in for that library. It is never loaded.
function(_crimp_link_stub target soname)
  set(source "")
  set(script "")
  foreach(versioned IN LISTS ARGN)
    string(REGEX MATCH "(.+)@(.+)" _ ${versioned})
    string(APPEND source
      "void ${CMAKE_MATCH_1}(void) {}\n"
      "__asm__(\".symver ${CMAKE_MATCH_1}, ${CMAKE_MATCH_1}@@@${CMAKE_MATCH_2}\");\n")
    list(APPEND script "${CMAKE_MATCH_2} {}")
  endforeach()
  list(REMOVE_DUPLICATES script)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/stubs)
  file(GENERATE OUTPUT ${folder}/${soname}.c CONTENT "${source}")
  file(GENERATE OUTPUT ${folder}/${soname}.map CONTENT "${script};\n")
  set(stub ${target}.${soname})
  add_library(${stub} SHARED EXCLUDE_FROM_ALL ${folder}/${soname}.c)
  set_target_properties(${stub} PROPERTIES OUTPUT_NAME ${soname} PREFIX "" SUFFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${folder} UNITY_BUILD OFF)
  target_compile_options(${stub} PRIVATE -fno-builtin)
  target_link_options(${stub} PRIVATE -fuse-ld=lld -nostdlib
    LINKER:--version-script=${folder}/${soname}.map)
  target_link_libraries(${target} PRIVATE ${stub})
endfunction()

function(crimp_link_older_glibc target)
  # The versions are those of x86-64. Only glibc from 2.33 on has mallinfo2.
  include(CheckSymbolExists)
  check_symbol_exists(mallinfo2 malloc.h CRIMP_HAS_NEW_GLIBC)
  if(NOT CRIMP_HAS_NEW_GLIBC OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    return()
  endif()

  add_library(CrimpOlderGlibc OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/OlderGlibc.cpp)
  target_link_libraries(${target} PRIVATE CrimpOlderGlibc)
  _crimp_link_stub(${target} libdl.so.2 dladdr@GLIBC_2.2.5)
  _crimp_link_stub(${target} libpthread.so.0
    pthread_attr_setstacksize@GLIBC_2.2.5
    pthread_create@GLIBC_2.2.5
    pthread_join@GLIBC_2.2.5
    pthread_once@GLIBC_2.2.5
    pthread_rwlock_rdlock@GLIBC_2.2.5
    pthread_rwlock_unlock@GLIBC_2.2.5
    pthread_rwlock_wrlock@GLIBC_2.2.5
    pthread_setname_np@GLIBC_2.12
    pthread_sigmask@GLIBC_2.2.5)
endfunction()
