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
# Only these sources see Eigen, so users of the library need not have it.
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_include_directories(CrimpTFLiteRequantize SYSTEM PRIVATE
  ${EIGEN3_INCLUDE_DIRS})
target_compile_definitions(CrimpTFLiteRequantize PRIVATE
  EIGEN_MPL2_ONLY EIGEN_NO_DEBUG)
