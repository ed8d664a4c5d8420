add_crimp_library(CrimpDialect
  Buffers.cpp
  CrimpAttrs.cpp
  CrimpOps.cpp
  DecodeRules.cpp
  Devices.cpp
  Expansion.cpp
  Targets.cpp
  Tensors.cpp
  LINK CrimpCodec MLIRFuncDialect MLIRIR MLIRSideEffectInterfaces
       MLIRTransformUtils
)
