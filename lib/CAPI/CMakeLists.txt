add_library(CrimpCAPI SHARED Crimp.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(CrimpCAPI PROPERTIES OUTPUT_NAME crimp DEFINE_SYMBOL ""
  LINK_DEPENDS ${exports} SKIP_BUILD_RPATH ON INSTALL_RPATH_USE_LINK_PATH OFF)
_crimp_use_mlir(CrimpCAPI)
target_compile_definitions(CrimpCAPI PRIVATE CRIMP_VERSION="${PROJECT_VERSION}")
target_link_libraries(CrimpCAPI PRIVATE CrimpTool CrimpHost LLVMSupport)
# LLVM is linked as for the crimp tool. The C++ library is static too, since a
# Python distribution may have loaded an older one.
target_link_options(CrimpCAPI PRIVATE -fuse-ld=lld -static-libstdc++
  LINKER:--as-needed LINKER:--gc-sections LINKER:-z,defs
  LINKER:--version-script=${exports}
  $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
include(${CMAKE_CURRENT_SOURCE_DIR}/OlderGlibc.cmake)
crimp_link_older_glibc(CrimpCAPI)

# Only the wheel asks for this component.
install(TARGETS CrimpCAPI LIBRARY DESTINATION crimp COMPONENT Python
  EXCLUDE_FROM_ALL)

# With the build's python/ on PYTHONPATH, the package works uninstalled.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/crimp/*.py)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/crimp)
foreach(file IN LISTS sources ITEMS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcrimp.so)
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/python/crimp/${name} SYMBOLIC)
endforeach()
