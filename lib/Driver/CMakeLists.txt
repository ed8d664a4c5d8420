add_crimp_library(CrimpDriver
  Attempt.cpp
  AttributeBytes.cpp
  Commands.cpp
  Compress.cpp
  DataInputs.cpp
  Formats.cpp
  Model.cpp
  Pack.cpp
  Pipelines.cpp
  Summarize.cpp
  SummarizeProgram.cpp
  LINK CrimpExecuTorchTransforms CrimpReport CrimpTargetCArray
       CrimpTargetExecuTorch CrimpTargetTFLite CrimpTFLiteTransforms
       CrimpTargetTosa CrimpTransforms
)
