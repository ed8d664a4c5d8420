//===- CmsisNnPaths.cpp - Which routine CMSIS-NN picks --------------------===//

#include "CmsisNnPaths.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// TFLM keeps filters, strides and dilations in 16 bits.
static int64_t clampExtent(int64_t extent) {
  return std::clamp<int64_t>(extent, 1, INT16_MAX);
}

int64_t Sweep::Axis::countPadded(int64_t padding) const {
  return padding ? std::max<int64_t>(1, (padding + stride - 1) / stride) : 0;
}

double Sweep::Axis::countLiveTaps() const {
  double count = 0;
  for (int64_t tap = 0; tap < taps; ++tap) {
    int64_t start = (tap * dilation) - getPadding();
    int64_t first =
        std::max<int64_t>(llvm::divideCeilSigned(-start, stride), 0);
    int64_t end =
        std::min(llvm::divideCeilSigned(input - start, stride), output);
    count += double(std::max<int64_t>(end - first, 0));
  }
  return count;
}

Sweep::Sweep(const KernelCall &call) {
  OperatorOp op = call.op;
  Tensor input = op.getInput(op.is({"TRANSPOSE_CONV"}) ? 2 : 0);
  Tensor weights = op.getInput(1);
  Tensor output = op.getOutput(0);
  Fields options = op.getOptions();
  auto getAxis = [&](int64_t axis, StringRef filter, StringRef stride,
                     StringRef dilation) {
    return Axis{getDim(input, axis), getDim(output, axis),
                clampExtent(options.getInt(filter, getDim(weights, axis))),
                clampExtent(options.getInt(stride)),
                clampExtent(options.getInt(dilation))};
  };
  rows = getAxis(1, "filter_height", "stride_h", "dilation_h_factor");
  columns = getAxis(2, "filter_width", "stride_w", "dilation_w_factor");
  batches = getDim(input, 0);
  inChannels = getDim(input, 3);
  tapChannels = op.is({"DEPTHWISE_CONV_2D"}) ? 1 : getDim(weights, 3);
  channels = call.getChannels(getDim(output, 3));
}

bool Sweep::isPointwise() const {
  return getTaps() == 1 && !isDilated() && tapChannels == inChannels;
}

std::optional<std::pair<int64_t, int64_t>> Sweep::getRowEnds() const {
  if (isPointwise() || rows.input != 1 || rows.taps != 1 ||
      columns.dilation != 1 || columns.stride * inChannels % 4 != 0 ||
      tapChannels != inChannels)
    return std::nullopt;
  int64_t padding = columns.getPadding();
  int64_t left = columns.countPadded(padding);
  int64_t right = columns.countPadded(padding + (columns.getOverhang() % 2));
  if (left + right > columns.output)
    return std::nullopt;
  return std::pair(left, right);
}

bool Sweep::isThreeByThree() const {
  return rows.taps == 3 && columns.taps == 3 && rows.getPadding() <= 1 &&
         columns.getPadding() <= 1;
}

bool tfl::runsAsConvolution(OperatorOp dense) {
  return getRank(dense.getOutput(0)) > 2 &&
         getDim(dense.getInput(1), -1) % 4 == 0;
}

bool tfl::reversesFilter(OperatorOp op) {
  Sweep sweep({op});
  return sweep.inChannels > 16 && sweep.rows.stride <= 2 &&
         sweep.columns.stride <= 2;
}
