add_crimp_library(CrimpTargetCArray NO_MLIR
  CArray.cpp
  LINK LLVMSupport
)
