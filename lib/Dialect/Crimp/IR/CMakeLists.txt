add_crimp_library(CrimpDialect
  Buffers.cpp
  CrimpAttrs.cpp
  CrimpOps.cpp
  Tensors.cpp
  LINK CrimpCodec MLIRFuncDialect MLIRIR MLIRSideEffectInterfaces
       MLIRTransformUtils
)
