# Reads the list of codecs into CRIMP_CODECS, and those that the runtime decodes
# into CRIMP_RUNTIME_CODECS. Restates it for TableGen.

set(list_file ${PROJECT_SOURCE_DIR}/include/crimp/Runtime/Codecs.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list_file})
file(STRINGS ${list_file} rows REGEX "^CRIMP_(HOST_)?CODEC\\(")
file(STRINGS ${list_file} runtime_rows REGEX "^CRIMP_CODEC\\(")

set(row "^[A-Z_]+\\(([A-Za-z0-9]+)(.*)\\)")
list(TRANSFORM rows REPLACE ${row} "\\1" OUTPUT_VARIABLE CRIMP_CODECS)
list(TRANSFORM runtime_rows REPLACE ${row} "\\1" OUTPUT_VARIABLE CRIMP_RUNTIME_CODECS)
list(TRANSFORM rows REPLACE ${row} "I32EnumCase<\"\\1\"\\2>")
list(JOIN rows ",\n  " cases)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/crimp/Dialect/Crimp/IR/Codecs.td
  CONTENT "defvar Crimp_CodecCases = [\n  @cases@];\n" @ONLY)
