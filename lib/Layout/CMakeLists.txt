add_crimp_library(CrimpLayout NO_MLIR
  Image.cpp
  Lifetimes.cpp
  OutputFiles.cpp
  Placement.cpp
  TightPlacement.cpp
  LINK CrimpHost
)
