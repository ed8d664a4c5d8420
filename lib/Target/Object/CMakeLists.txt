add_crimp_library(CrimpTargetObject
  CodeGenerator.cpp
  Header.cpp
  Link.cpp
  Tables.cpp
  LINK CrimpHost CrimpTargetCArray CrimpTargetWeights MLIRBuiltinToLLVMIRTranslation
       MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport
)
