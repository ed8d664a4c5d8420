add_crimp_library(CrimpTFLiteRequantize
  Activations.cpp
  Derivatives.cpp
  Gradients.cpp
  Importance.cpp
  Layer.cpp
  Moments.cpp
  Requantize.cpp
  Rounding.cpp
  Statistics.cpp
  LINK CrimpHost CrimpTFLiteDialect MLIRPass
)
crimp_use_eigen(CrimpTFLiteRequantize)
