add_crimp_library(CrimpDriver
  Attempt.cpp
  AttributeBytes.cpp
  Commands.cpp
  Compress.cpp
  DataInputs.cpp
  DataKind.cpp
  DataToTosa.cpp
  ExecuTorchKind.cpp
  DiagnosticPrinter.cpp
  Formats.cpp
  Model.cpp
  Pack.cpp
  Pipelines.cpp
  Summarize.cpp
  TFLiteKind.cpp
  TosaKind.cpp
  TosaWeights.cpp
  LINK CrimpExecuTorchTransforms CrimpReport CrimpTargetCArray
       CrimpTargetExecuTorch CrimpTargetTFLite CrimpTFLiteTransforms
       CrimpTargetTosa CrimpTargetTvm CrimpTransforms
)
