option(CRIMP_LIBFUZZER "Link crimp-fuzz with libFuzzer, as utils/fuzz does" OFF)

add_library(CrimpPlainReaders STATIC Inputs.cpp PlainReaders.cpp)
target_link_libraries(CrimpPlainReaders PUBLIC CrimpPipeline CrimpSpec)

add_crimp_tool(crimp-fuzz
  BlockReader.cpp
  CArrayReader.cpp
  LayerReader.cpp
  ModelMutator.cpp
  ModelReaders.cpp
  TableMutator.cpp
  XnnpackReader.cpp
  LINK CrimpGenerate CrimpPlainReaders
)
if(CRIMP_LIBFUZZER)
  target_sources(crimp-fuzz PRIVATE Fuzzer.cpp)
  target_link_options(crimp-fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(crimp-fuzz PRIVATE Replayer.cpp)
endif()
