//===- Layer.h - An int8 layer as a product of matrices ---------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_LAYER_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_LAYER_H

#include "Rounding.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"

namespace crimp::tfl {

/// Which input pixels each output pixel of a convolution or a pool reads.
class Window {
public:
  /// Nothing unless `op` takes and gives images.
  static std::optional<Window> get(OperatorOp op, int64_t height,
                                   int64_t width);
  static Window getPointwise(int64_t count);

  Index getPositions() const { return batches * rows.output * columns.output; }
  Index getTaps() const { return rows.kernel * columns.kernel; }
  Index getWidth() const { return columns.kernel; }
  /// -1 in the padding.
  Index getPixel(Index position, Index tap) const;

private:
  struct Axis {
    int64_t input = 1;
    int64_t output = 1;
    int64_t kernel = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t padding = 0;

    int64_t getSource(int64_t position, int64_t tap) const;
  };
  int64_t batches = 1;
  Axis rows;
  Axis columns;
};

struct Layer {
  /// Nothing unless `op` is an int8 CONV_2D, DEPTHWISE_CONV_2D or
  /// FULLY_CONNECTED with constant, dense weights.
  static std::optional<Layer> match(OperatorOp op, const BufferTable &buffers);

  /// Whether nothing else reads its weights and bias, and they may be encoded.
  bool canChange(TargetAttr target) const;
  bool isDepthwise() const { return multiplier != 0; }

  /// Gives `copy`, this layer in another module, the rounded weights. Its bias
  /// makes up for their effect on the mean input of each row, if there is one.
  void write(OperatorOp copy, BufferTable &buffers, const Rounded &rounded,
             const Matrix &meanInputs) const;

  /// Adds to the bias what the weights make of `patch`.
  void shiftBias(BufferTable &buffers, const Eigen::RowVectorXf &patch) const;
  /// What each row of a depthwise layer reads of `patch`; else `patch` itself.
  Matrix getRowInputs(const Eigen::RowVectorXf &patch) const;

  OperatorOp op;
  Window window;
  /// The channels of the input, and for a depthwise layer, the rows for each.
  Index depth = 0;
  Index multiplier = 0;
  /// A row for each output channel, in the order of taps and then of depth.
  Matrix weights;
  Vector scales;
  bool isPerChannel = false;
  /// Empty if it has none.
  Eigen::VectorXd bias;
  float inputScale = 0;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_LAYER_H
