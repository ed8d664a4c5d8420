add_crimp_library(CrimpTargetTFLite
  Export.cpp
  ExportSubgraph.cpp
  Import.cpp
  ImportSubgraph.cpp
  Schema.cpp
  Zip.cpp
  LINK CrimpLayout CrimpTargetFlatBuffer CrimpTFLiteDialect
)
crimp_embed_tables(CrimpTargetTFLite TFLiteTables)
