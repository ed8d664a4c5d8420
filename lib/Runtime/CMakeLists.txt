add_crimp_library(CrimpRuntime NO_MLIR
  Checksum.cpp
  Constants.cpp
  Decode.cpp
  DecodeFloat.cpp
  DecodeHuffman.cpp
  DecodeLut.cpp
  DecodeLutNibbles.cpp
  DecodeLutVectors.cpp
  DecodePrune.cpp
  DecodePruneVectors.cpp
  Functions.cpp
  Invoke.cpp
  KeyReader.cpp
  Loader.cpp
  Manifest.cpp
  Status.cpp
)
