//===- Matrix.h - Eigen's types ---------------------------------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_MATRIX_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_MATRIX_H

#include "crimp/Codec/Internal/Metric.h"

namespace crimp::tfl {

using rounding::Index;
using rounding::Matrix;
using rounding::Metric;
using rounding::Vector;

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_MATRIX_H
