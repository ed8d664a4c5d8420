add_crimp_library(CrimpDriver
  Attempt.cpp
  AttributeBytes.cpp
  Commands.cpp
  Compress.cpp
  Model.cpp
  Pipelines.cpp
  Summarize.cpp
  LINK CrimpReport CrimpTargetCArray CrimpTargetTFLite CrimpTFLiteTransforms
       CrimpTransforms
)
