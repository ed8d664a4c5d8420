add_crimp_library(CrimpFormatObject
  CodeGenerator.cpp
  Header.cpp
  Link.cpp
  Tables.cpp
  LINK CrimpHost CrimpFormatCArray CrimpFormatWeights MLIRBuiltinToLLVMIRTranslation
       MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport
)
