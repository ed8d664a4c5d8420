add_crimp_library(CrimpDriver
  Commands/BlockFiles.cpp
  Commands/Compare.cpp
  Commands/Compress.cpp
  Commands/DataInputs.cpp
  Commands/Decompress.cpp
  Commands/Inspect.cpp
  Commands/Pack.cpp
  Commands/PackedFiles.cpp
  Commands/Verify.cpp
  DiagnosticPrinter.cpp
  Kinds/DataKind.cpp
  Kinds/ExecuTorchKind.cpp
  Kinds/ModelKind.cpp
  Kinds/TFLiteKind.cpp
  Kinds/TosaKind.cpp
  Kinds/TosaWeights.cpp
  Lossless/Attempt.cpp
  Lossless/Budgets.cpp
  Lossless/Compressor.cpp
  Lossless/PlanSearch.cpp
  Lossless/Remedies.cpp
  Lossless/RunSummary.cpp
  Lossy/Drift.cpp
  Lossy/LossySearch.cpp
  Lossy/Narrowing.cpp
  Lossy/Ports.cpp
  Lossy/Predictions.cpp
  Lossy/Samples.cpp
  Model/Formats.cpp
  Model/IRInput.cpp
  Model/Model.cpp
  Model/ModelFile.cpp
  Model/Output.cpp
  Model/Refusals.cpp
  PassPipelines.cpp
  Summary/FileParts.cpp
  Summary/PayloadRows.cpp
  Summary/Summarize.cpp
  Summary/TFLiteRuntimes.cpp
  Transforms/DataToTosa.cpp
  Transforms/PassRunner.cpp
  LINK CrimpExecuTorchTransforms CrimpReport CrimpFormatCArray
       CrimpFormatExecuTorch CrimpFormatTFLite CrimpTFLiteTransforms
       CrimpFormatTosa CrimpFormatTvm CrimpTFLiteRequantize
       CrimpNarrow CrimpTransforms
)
target_include_directories(CrimpDriver PRIVATE .)
