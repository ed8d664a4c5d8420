add_crimp_library(CrimpHost NO_MLIR
  Json.cpp
  LoadedLibrary.cpp
  Npy.cpp
  LINK CrimpRuntime LLVMSupport ${CMAKE_DL_LIBS}
)
