add_crimp_library(CrimpFormatCArray NO_MLIR
  ArrayWriter.cpp
  CArray.cpp
  Declarator.cpp
  Identifiers.cpp
  Lengths.cpp
  Lexer.cpp
  LibraryNames.cpp
  Literals.cpp
  Printing.cpp
  Scanner.cpp
  LINK LLVMSupport
)
