//===- CmsisNnPaths.h - Which routine CMSIS-NN picks ------------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_CMSISNNPATHS_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_CMSISNNPATHS_H

#include "KernelCall.h"

namespace crimp::tfl {

/// How the filter of a convolution or a pool moves over its input.
struct Sweep {
  struct Axis {
    int64_t input = 1;
    int64_t output = 1;
    int64_t taps = 1;
    int64_t stride = 1;
    int64_t dilation = 1;

    /// How far the filter reaches beyond the input, on both sides together.
    /// Negative if it leaves some of the input over.
    int64_t getOverhang() const {
      return ((output - 1) * stride) + ((taps - 1) * dilation) + 1 - input;
    }
    int64_t getPadding() const {
      return std::max<int64_t>(getOverhang(), 0) / 2;
    }
    /// The outputs that `padding` columns reach into.
    int64_t countPadded(int64_t padding) const;
    /// The taps that fall inside the input, summed over the outputs.
    double countLiveTaps() const;
  };

  explicit Sweep(const KernelCall &call);

  int64_t getTaps() const { return rows.taps * columns.taps; }
  bool isDilated() const { return rows.dilation > 1 || columns.dilation > 1; }
  bool isPointwise() const;
  /// The outputs at each end that Helium's routine for one row pads; nothing if
  /// that routine does not apply.
  std::optional<std::pair<int64_t, int64_t>> getRowEnds() const;

  // These are for DEPTHWISE_CONV_2D.
  /// Whether Helium runs it as a plain convolution.
  bool hasOneInput() const { return inChannels == 1 && channels > 1; }
  bool isSimple() const { return batches == 1 && !isDilated(); }
  bool isOneToOne() const { return isSimple() && inChannels == channels; }
  bool isThreeByThree() const;

  Axis rows;
  Axis columns;
  int64_t batches;
  int64_t inChannels;
  /// Those that one output reads.
  int64_t tapChannels;
  int64_t channels;
};

/// Whether an int8 FULLY_CONNECTED runs as a pointwise convolution.
bool runsAsConvolution(OperatorOp dense);

/// Whether an int8 TRANSPOSE_CONV reverses its filter and convolves.
bool reversesFilter(OperatorOp op);

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_CMSISNNPATHS_H
