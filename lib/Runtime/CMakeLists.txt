add_crimp_library(CrimpRuntime NO_MLIR
  Checksum.cpp
  Constants.cpp
  Decode.cpp
  DecodeFloat.cpp
  DecodeHuffman.cpp
  DecodeLut.cpp
  DecodePrune.cpp
  Functions.cpp
  Invoke.cpp
  KeyReader.cpp
  Loader.cpp
  Manifest.cpp
  Status.cpp
)
