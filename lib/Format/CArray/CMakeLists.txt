add_crimp_library(CrimpFormatCArray NO_MLIR
  CArray.cpp
  LINK LLVMSupport
)
