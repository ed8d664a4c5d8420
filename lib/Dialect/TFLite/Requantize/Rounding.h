//===- Rounding.h - Rounding with error feedback ----------------*- C++ -*-===//
//
// With E the change to a layer's weights, the error of the model is taken to be
// tr(G E A E^T) / 2. A is the covariance of the layer's inputs, and G says how
// much its output channels matter.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_ROUNDING_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_ROUNDING_H

#include "Matrix.h"

#include <optional>
#include <vector>

namespace crimp::tfl {

struct Rounded {
  /// Whole numbers from -127 to 127, and the real step of each row.
  Matrix levels;
  Vector steps;
  double error = 0;
  /// Of the Huffman stream and table.
  double bits = 0;
};

struct RoundingProblem {
  /// The rounding for which error plus `price` times bits is least; nothing if
  /// keeping the weights, which takes `exactBits`, is better.
  std::optional<Rounded> solve(double price, double exactBits) const;
  Rounded round(Vector steps) const;

  /// A row for each output channel.
  Matrix weights;
  Vector smallestSteps;
  bool hasOneStep = false;
  /// G.
  Metric rows;
  /// A. Each row has one of its own, or all share one for each run of columns.
  std::vector<Metric> columns;
  bool rowsAreApart = false;

private:
  Vector getSteps(double coarseness) const;
};

/// The bits that int8 `levels` take under a Huffman code of their own.
double countHuffmanBits(const Matrix &levels);

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_ROUNDING_H
