add_crimp_library(CrimpTFLiteToLayer
  Activations.cpp
  Arithmetic.cpp
  Control.cpp
  Conversions.cpp
  Destination.cpp
  Elementwise.cpp
  Images.cpp
  Indexing.cpp
  Movement.cpp
  Operator.cpp
  Rearrangements.cpp
  Recurrent.cpp
  Reductions.cpp
  Rules.cpp
  TFLiteToLayer.cpp
  Variables.cpp
  Weighted.cpp
  LINK CrimpLayerDialect CrimpTFLiteDialect MLIRPass
)
# A fused multiply-add would round otherwise than TFLM does.
target_compile_options(CrimpTFLiteToLayer PRIVATE -ffp-contract=off)
