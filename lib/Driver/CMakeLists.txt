add_crimp_library(CrimpDriver
  Attempt.cpp
  AttributeBytes.cpp
  Commands.cpp
  Compare.cpp
  Compress.cpp
  Compressor.cpp
  DataInputs.cpp
  DataKind.cpp
  DataToTosa.cpp
  ExecuTorchKind.cpp
  DiagnosticPrinter.cpp
  Formats.cpp
  IRInput.cpp
  LossySearch.cpp
  Model.cpp
  Outputs.cpp
  Pack.cpp
  Pipelines.cpp
  Samples.cpp
  Summarize.cpp
  TFLiteKind.cpp
  TosaKind.cpp
  TosaWeights.cpp
  LINK CrimpExecuTorchTransforms CrimpReport CrimpTargetCArray
       CrimpTargetExecuTorch CrimpTargetTFLite CrimpTFLiteTransforms
       CrimpTargetTosa CrimpTargetTvm CrimpTFLiteRequantize
       CrimpTransforms
)
