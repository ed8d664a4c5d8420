add_crimp_library(CrimpFormatFlatBuffer
  Read.cpp
  Write.cpp
  LINK CrimpDialect
)
