# Crimp::Runtime and Crimp::Kernels, which the project's own compiler builds
# from source.

# _crimp_add_runtime(folder sources...)
function(_crimp_add_runtime folder)
  if(TARGET Crimp::Runtime
     OR NOT (CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED))
    return()
  endif()
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE sources)
  add_library(CrimpRuntime STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(Crimp::Runtime ALIAS CrimpRuntime)
  target_include_directories(CrimpRuntime SYSTEM PUBLIC "${Crimp_INCLUDE_DIR}")
  if(NOT CMAKE_SYSTEM_NAME MATCHES "^Generic")
    set_target_properties(CrimpRuntime PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()

  set(options -ffreestanding -fno-exceptions -fno-rtti -ffunction-sections
    -fdata-sections)
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(CrimpRuntime PRIVATE cxx_std_17)
  else()
    # Enabling C++ would lose the processor's flags, and link a C++ library. The
    # C driver does as well, but warns about each flag that is only for C.
    set_source_files_properties(${sources} PROPERTIES LANGUAGE C)
    set_property(TARGET CrimpRuntime PROPERTY C_STANDARD)
    list(APPEND options -xc++ -std=c++17 -w)
  endif()
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${options}")
  cmake_language(DEFER CALL _crimp_inherit_options CrimpRuntime)
endfunction()

# _crimp_add_kernels(folder sources...)
#
# Which kernels a model needs is known only once it is generated. An archive of
# all leaves that choice to the linker, and serves any number of models.
function(_crimp_add_kernels folder)
  if(TARGET Crimp::Kernels OR NOT CMAKE_C_COMPILER_LOADED)
    return()
  endif()
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE sources)
  add_library(CrimpKernels STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(Crimp::Kernels ALIAS CrimpKernels)
  target_compile_features(CrimpKernels PRIVATE c_std_99)
  target_compile_options(CrimpKernels PRIVATE
    "$<$<C_COMPILER_ID:GNU,Clang,ARMClang>:-ffunction-sections;-fdata-sections>")
  if(NOT CMAKE_SYSTEM_NAME MATCHES "^Generic")
    set_target_properties(CrimpKernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  cmake_language(DEFER CALL _crimp_inherit_options CrimpKernels)
endfunction()

# A project may name its processor with add_compile_options after find_package.
function(_crimp_inherit_options target)
  get_directory_property(options COMPILE_OPTIONS)
  target_compile_options(${target} BEFORE PRIVATE ${options})
endfunction()
