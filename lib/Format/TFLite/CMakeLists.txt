add_crimp_library(CrimpFormatTFLite
  AppendedZip.cpp
  Export.cpp
  ExportSubgraph.cpp
  Import.cpp
  ImportSubgraph.cpp
  Schema.cpp
  LINK CrimpHost CrimpLayout CrimpFormatFlatBuffer CrimpTFLiteDialect
)
crimp_embed_tables(CrimpFormatTFLite TFLiteTables)
