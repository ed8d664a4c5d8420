add_crimp_library(CrimpGenerate
  Answers.cpp
  CheckCode.cpp
  Fit.cpp
  Folder.cpp
  Generate.cpp
  Generator.cpp
  Packages.cpp
  Pipeline.cpp
  WeightsFile.cpp
  LINK CrimpDriver CrimpLayerToEmitC CrimpLayerTransforms CrimpTFLiteToLayer
       CrimpToLLVM CrimpTosaToLayer MLIRTargetCpp
)
target_include_directories(CrimpGenerate PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/crimp_*.[ch])
add_custom_command(OUTPUT KernelFiles.inc DEPENDS ${kernels} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DINPUTS=${kernels}" -DOUTPUT=KernelFiles.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedTexts.cmake)
target_sources(CrimpGenerate PRIVATE KernelFiles.inc)
