//===- Matrix.h - Eigen's types ---------------------------------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_MATRIX_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_MATRIX_H

#include <Eigen/Core>

namespace crimp::tfl {

using Eigen::Index;
using Matrix =
    Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXf;

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_MATRIX_H
