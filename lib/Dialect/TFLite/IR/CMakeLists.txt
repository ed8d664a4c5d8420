add_crimp_library(CrimpTFLiteDialect
  Equivalence.cpp
  KernelCosts.cpp
  OperandRules.cpp
  Runtimes.cpp
  TFLiteOps.cpp
  TflmModel.cpp
  TflmTimeline.cpp
  LINK CrimpDialect CrimpLayout
)
