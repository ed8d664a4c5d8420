add_crimp_library(CrimpReport NO_MLIR
  Compile.cpp
  Curve.cpp
  Figures.cpp
  Generation.cpp
  Html.cpp
  Json.cpp
  Lossy.cpp
  Pack.cpp
  Terminal.cpp
  Text.cpp
  LINK LLVMSupport
)
crimp_embed(CrimpReport Page.css)
crimp_embed(CrimpReport Page.html)
crimp_embed(CrimpReport Page.js)
