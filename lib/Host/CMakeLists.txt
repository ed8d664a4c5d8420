add_crimp_library(CrimpHost NO_MLIR
  LoadedLibrary.cpp
  Npy.cpp
  LINK CrimpRuntime LLVMSupport ${CMAKE_DL_LIBS}
)
