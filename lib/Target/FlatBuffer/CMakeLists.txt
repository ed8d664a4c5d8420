add_crimp_library(CrimpTargetFlatBuffer
  Read.cpp
  Write.cpp
  LINK CrimpDialect
)
