# What `cmake --install` installs. docs/integration.md lists the components.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(CRIMP_INSTALL_PACKAGEDIR ${CMAKE_INSTALL_LIBDIR}/cmake/Crimp)
set(CRIMP_INSTALL_RUNTIMEDIR ${CMAKE_INSTALL_DATADIR}/crimp/runtime)
set(CRIMP_INSTALL_KERNELDIR ${CMAKE_INSTALL_DATADIR}/crimp/kernels)
# No shared library is ours, so one search path serves both trees.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# Builds all that the component Libraries installs.
add_custom_target(CrimpLibraries)

macro(_crimp_return_in_tests)
  set(tests ${PROJECT_SOURCE_DIR}/test)
  cmake_path(IS_PREFIX tests ${CMAKE_CURRENT_SOURCE_DIR} is_test)
  if(is_test)
    return()
  endif()
endmacro()

function(crimp_install_tool name)
  _crimp_return_in_tests()
  install(TARGETS ${name} COMPONENT ${name})
  set_property(GLOBAL APPEND PROPERTY CRIMP_TOOLS ${name})
endfunction()

function(crimp_install_library name)
  _crimp_return_in_tests()
  # Crimp::Runtime is the one that the package's user compiles.
  string(REGEX REPLACE "^CrimpRuntime$" CrimpHostRuntime exported ${name})
  string(REGEX REPLACE "^Crimp" "" exported ${exported})
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${exported})

  # Where MLIR's targets bring libLLVM.so, a static LLVMSupport beside it would
  # give a program two copies of LLVM's globals.
  get_property(needed TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES)
  if(LLVM_LINK_LLVM_DYLIB)
    list(TRANSFORM needed REPLACE "^LLVM.+"
      "$<BUILD_INTERFACE:\\0>;$<INSTALL_INTERFACE:LLVM>")
  endif()
  set_property(TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES
    ${needed} $<INSTALL_INTERFACE:Crimp::Headers>)

  install(TARGETS ${name} EXPORT CrimpLibraries COMPONENT Libraries)
  add_dependencies(CrimpLibraries ${name})
endfunction()

# _crimp_forward_header(old new)
#
# Installs a header under a path that a release had, which includes the new one.
function(_crimp_forward_header old new)
  set(header ${PROJECT_BINARY_DIR}/include/crimp/${old})
  file(CONFIGURE OUTPUT ${header} CONTENT "#include \"crimp/${new}\"\n")
endfunction()

# Keeps the names that headers and libraries were released under.
function(_crimp_keep_released_names)
  _crimp_forward_header(Driver/Pipelines.h Driver/PassPipelines.h)
  foreach(header CArray/CArray ExecuTorch/ExecuTorchFile ExecuTorch/ExternalData
      FlatBuffer/FlatBuffer NamedData/NamedData Object/Object TFLite/TFLiteFile
      Tosa/TosaFile Tvm/TvmFile Weights/Convert Weights/Weights)
    _crimp_forward_header(Target/${header}.h Format/${header}.h)
    cmake_path(GET header PARENT_PATH name)
    if(NOT TARGET CrimpTarget${name})
      add_library(CrimpTarget${name} INTERFACE)
      target_link_libraries(CrimpTarget${name} INTERFACE CrimpFormat${name})
      set_target_properties(CrimpTarget${name} PROPERTIES EXPORT_NAME Target${name})
      install(TARGETS CrimpTarget${name} EXPORT CrimpLibraries COMPONENT Libraries)
    endif()
  endforeach()
endfunction()

# Call it once every library and tool is declared.
function(crimp_install_package)
  _crimp_keep_released_names()
  install(EXPORT CrimpLibraries NAMESPACE Crimp:: COMPONENT Libraries
    DESTINATION ${CRIMP_INSTALL_PACKAGEDIR})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/
    TYPE INCLUDE COMPONENT Libraries
    FILES_MATCHING REGEX "\\.(def|h|inc|td)$" PATTERN CMakeFiles EXCLUDE
    PATTERN Internal EXCLUDE)

  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/crimp/Runtime
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/crimp COMPONENT Package)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/lib/Runtime/
    DESTINATION ${CRIMP_INSTALL_RUNTIMEDIR} COMPONENT Package
    FILES_MATCHING REGEX "\\.(cpp|h)$")
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/kernels/
    DESTINATION ${CRIMP_INSTALL_KERNELDIR} COMPONENT Package
    FILES_MATCHING PATTERN "crimp_*.[ch]")

  get_property(CRIMP_TOOLS GLOBAL PROPERTY CRIMP_TOOLS)
  get_target_property(CRIMP_RUNTIME_SOURCES CrimpRuntime SOURCES)
  file(GLOB CRIMP_KERNEL_SOURCES CONFIGURE_DEPENDS
    RELATIVE ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_SOURCE_DIR}/kernels/crimp_*.c)
  set(source ${PROJECT_SOURCE_DIR}/cmake/Package)
  set(binary ${PROJECT_BINARY_DIR}/Package)
  configure_package_config_file(
    ${source}/CrimpConfig.cmake.in ${binary}/CrimpConfig.cmake
    INSTALL_DESTINATION ${CRIMP_INSTALL_PACKAGEDIR} NO_SET_AND_CHECK_MACRO
    PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR
              CRIMP_INSTALL_KERNELDIR CRIMP_INSTALL_RUNTIMEDIR)
  # A project that was written for any release works with later ones, and a
  # 32-bit firmware uses the tools of a 64-bit host.
  write_basic_package_version_file(${binary}/CrimpConfigVersion.cmake
    COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  install(DIRECTORY ${source}/ ${binary}/
    DESTINATION ${CRIMP_INSTALL_PACKAGEDIR} COMPONENT Package
    FILES_MATCHING PATTERN "*.cmake")
endfunction()
