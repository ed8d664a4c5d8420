//===- Weighted.h - The parts of a layer with weights -----------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_TFLITETOLAYER_WEIGHTED_H
#define CRIMP_LIB_CONVERSION_TFLITETOLAYER_WEIGHTED_H

#include "Rules.h"

namespace crimp::tfl {

struct Weights {
  /// The input at `position`, with its channels moved from `axis` to the front.
  /// They are int8, unless the operator's output is of floats and they are not
  /// symmetric int8 or int4 either.
  static Weights read(Operator &op, unsigned position, size_t rank,
                      size_t axis = 0);

  void setBytes(Operator &op, std::vector<uint8_t> bytes);
  mlir::Value create(Operator &op) const;

  /// Where they get their name.
  mlir::Value source;
  BufferOp buffer;
  Integers shape;
  /// One for each channel, or one for all. Empty for floats.
  llvm::SmallVector<float> scales;
};

struct Convolution {
  /// A dense layer over the last axis of `input`. Its result has four axes.
  static Convolution makeDense(Operator &op, mlir::Value input,
                               Weights weights);

  /// `tensor` is null for none.
  void appendBias(Operator &op, mlir::Value tensor, int64_t channels);
  /// Null after a refusal. Shorter lists by channel are repeated.
  mlir::Value create(Operator &op) const;

  mlir::Value input;
  Weights weights;
  Integers shape;
  layer::AxisAttr y;
  layer::AxisAttr x;
  int64_t groups = 1;
  /// Whichever suits the input's type.
  llvm::SmallVector<float> floatBias = {};
  Integers bias = {};
  llvm::SmallVector<Scale> scales = {};
  bool hasNarrowSums = false;
  layer::RangeAttr range = {};
  layer::Limits limits = layer::kNoLimits;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_CONVERSION_TFLITETOLAYER_WEIGHTED_H
