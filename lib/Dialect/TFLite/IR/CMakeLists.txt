add_crimp_library(CrimpTFLiteDialect
  Equivalence.cpp
  Hazards.cpp
  KernelCosts.cpp
  OfflinePlan.cpp
  OperandRules.cpp
  Runtimes.cpp
  TFLiteOps.cpp
  TflmModel.cpp
  TflmTimeline.cpp
  LINK CrimpDialect CrimpLayout
)
