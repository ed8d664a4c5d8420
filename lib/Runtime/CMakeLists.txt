list(TRANSFORM CRIMP_RUNTIME_CODECS REPLACE ".+" "Decode\\0.cpp"
  OUTPUT_VARIABLE decoders)
add_crimp_library(CrimpRuntime NO_MLIR
  ${decoders}
  BlockFile.cpp
  Checksum.cpp
  Constants.cpp
  Decode.cpp
  DecodeLutNibbles.cpp
  DecodeLutVectors.cpp
  DecodePruneVectors.cpp
  Functions.cpp
  Invoke.cpp
  KeyReader.cpp
  Loader.cpp
  Manifest.cpp
  Status.cpp
)
