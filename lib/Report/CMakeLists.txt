add_crimp_library(CrimpReport NO_MLIR
  Compile.cpp
  Compression.cpp
  Curve.cpp
  Diff.cpp
  Figures.cpp
  Generation.cpp
  Html.cpp
  Inspection.cpp
  Json.cpp
  Lossy.cpp
  Pack.cpp
  Pieces.cpp
  Terminal.cpp
  LINK LLVMSupport
)
crimp_embed(CrimpReport Page.css)
crimp_embed(CrimpReport Page.html)
crimp_embed(CrimpReport Page.js)
