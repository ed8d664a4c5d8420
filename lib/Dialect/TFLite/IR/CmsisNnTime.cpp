//===- CmsisNnTime.cpp - The paths and trip counts of each kernel ---------===//

#include "CmsisNn.h"
#include "CmsisNnPaths.h"
#include "KernelCosts.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// As the cores' tables spell it.
static std::string getTypeName(Type element) {
  if (!element.isIntOrFloat())
    return "";
  std::string bits = std::to_string(element.getIntOrFloatBitWidth());
  if (!element.isInteger())
    return "f" + bits;
  return (element.isUnsignedInteger() ? "u" : "i") + bits;
}

static std::string getTypeName(Tensor tensor) {
  return tensor ? getTypeName(tensor.getType().getElementType()) : "";
}

static double getBytes(Tensor tensor) {
  return tensor ? double(getByteSize(tensor.getType()).value_or(0)) : 0;
}

/// Nothing if the core has no figures for the path.
static std::optional<double> price(const Core &core, const Twine &path,
                                   const Trips &trips) {
  SmallString<64> name;
  auto formula = core.paths.lookup(path.toStringRef(name));
  return formula ? std::optional(formula(trips)) : std::nullopt;
}

namespace {
/// Counts the instructions of one operator.
class Counter {
public:
  Counter(const Core &core, bool hasHelium, const KernelCall &call)
      : core(core), hasHelium(hasHelium), call(call), op(call.op),
        input(op.getInput(0)), weights(op.getInput(1)), output(op.getOutput(0)),
        type(getTypeName(output)), isPacked(isInteger(weights, 4)) {
    n.elements = double(getCount(output));
    n.bytes = getBytes(output);
    n.last = double(getDim(output, -1));
    n.pixels = n.elements / n.last;
    n.inputs = double(getCount(input));
    n.rank = double(getRank(input));
  }

  double run();

private:
  /// A path without figures counts as a simple loop over the output.
  double take(const Twine &path) const {
    return price(core, path, n).value_or(200 + (20 * n.elements));
  }
  /// Takes the figures of another type where this one has none.
  double takeTyped(StringRef stem, StringRef suffix = "") const;
  double multiply(double calls, double rows, double channels) const;
  void follow(const Sweep &sweep);

  double countInt8Convolution(const Sweep &sweep);
  double countConvolution();
  double countDepthwise();
  double countDense();
  double countTransposeConv();
  std::optional<double> countProducts();
  std::optional<double> countMovement();
  double countElementwise();

  const Core &core;
  bool hasHelium;
  const KernelCall &call;
  OperatorOp op;
  Tensor input;
  Tensor weights;
  Tensor output;
  std::string type;
  bool isPacked;
  Trips n;
};
} // namespace

double Counter::takeTyped(StringRef stem, StringRef suffix) const {
  StringRef nearest = isInteger(output, 8) || type == "i16" ? "i8" : "f32";
  return price(core, stem + " " + type + suffix, n)
      .value_or(take(stem + " " + nearest + suffix));
}

/// The product of matrices that the int8 convolutions share.
double Counter::multiply(double calls, double rows, double channels) const {
  Trips product = n;
  product.calls = calls;
  product.rows = rows;
  product.channels = channels;
  return price(core, "matmul", product).value_or(0);
}

void Counter::follow(const Sweep &sweep) {
  n.channels = double(sweep.channels);
  n.inChannels = double(sweep.inChannels);
  n.tapChannels = double(sweep.tapChannels);
  n.groups = std::max(1.0, std::floor(n.inChannels / n.tapChannels));
  n.taps = double(sweep.getTaps());
  n.tapRows = double(sweep.rows.taps);
  n.depth = n.taps * n.tapChannels;
  double liveRows = double(sweep.batches) * sweep.rows.countLiveTaps();
  n.liveTaps = liveRows * sweep.columns.countLiveTaps();
  n.liveTapRows = liveRows * double(sweep.columns.output);
}

double Counter::countInt8Convolution(const Sweep &sweep) {
  auto batches = double(sweep.batches);
  auto width = double(sweep.columns.output);
  if (sweep.isPointwise()) {
    bool isDense = sweep.rows.stride == 1 && sweep.columns.stride == 1;
    double calls = isDense ? 1 : batches * double(sweep.rows.output);
    return take("conv call") + multiply(calls, n.pixels / calls, n.channels);
  }
  if (!hasHelium)
    return take("conv im2col");
  if (auto ends = sweep.getRowEnds()) {
    auto left = double(ends->first);
    auto right = double(ends->second);
    return take("conv call") + multiply(batches, left, n.channels) +
           multiply(batches, width - left - right, n.channels) +
           multiply(batches, right, n.channels);
  }
  // It unfolds four pixels at a time.
  double calls = batches * n.groups;
  double channels = std::floor(n.channels / n.groups);
  double over = std::fmod(n.pixels / batches, 4);
  return take("conv call") + take("im2col") +
         multiply(calls * std::floor(n.pixels / batches / 4), 4, channels) +
         multiply(over > 0 ? calls : 0, over, channels);
}

double Counter::countConvolution() {
  Sweep sweep(call);
  follow(sweep);
  if (isPacked)
    return take(sweep.isPointwise() ? "conv i4 1x1" : "conv i4");
  return isInteger(output, 8) ? countInt8Convolution(sweep) : takeTyped("conv");
}

double Counter::countDepthwise() {
  Sweep sweep(call);
  follow(sweep);
  if (!isInteger(output, 8))
    return takeTyped("depthwise");
  if (isPacked)
    return take(sweep.isOneToOne() ? "depthwise i4 opt"
                                   : "depthwise i4 generic");
  if (hasHelium && sweep.hasOneInput())
    return take("depthwise to conv") + countInt8Convolution(sweep);
  if (sweep.isOneToOne())
    return take(!hasHelium && sweep.isThreeByThree() ? "depthwise 3x3"
                                                     : "depthwise opt");
  return take(sweep.isSimple() && sweep.channels / sweep.inChannels % 4 == 0
                  ? "depthwise mult4"
                  : "depthwise generic");
}

double Counter::countDense() {
  n.rows = n.elements / double(getDim(weights, 0));
  n.channels = double(call.getChannels(getDim(weights, 0)));
  n.depth = double(getDim(weights, -1));
  if (isPacked)
    return take("fc i4");
  if (!isInteger(output, 8))
    return takeTyped("fc");
  bool hasScales = countScales(weights) > 1;
  if (runsAsConvolution(op)) {
    n.flag = hasScales ? 0 : 1;
    return take("fc as conv") + multiply(1, n.rows, n.channels);
  }
  double products = take(hasScales ? "fc per channel" : "fc");
  if (!hasHelium || (call.isConstant(1) && call.isConstant(2)))
    return products;
  // It sums the rows anew, unless it would multiply the sums by zero.
  n.rows = 1;
  n.flag = input && getScaleAndZeroPoint(input).second != 0 ? 1 : 0;
  return products + take("kernel sums");
}

double Counter::countTransposeConv() {
  follow(Sweep(call));
  n.inPixels = double(getCount(op.getInput(2))) / n.inChannels;
  return isInteger(output, 8) && reversesFilter(op) ? take("tconv i8 reversed")
                                                    : takeTyped("tconv");
}

std::optional<double> Counter::countProducts() {
  if (op.is({"CONV_2D"}))
    return countConvolution();
  if (op.is({"DEPTHWISE_CONV_2D"}))
    return countDepthwise();
  if (op.is({"FULLY_CONNECTED"}))
    return countDense();
  if (op.is({"TRANSPOSE_CONV"}))
    return countTransposeConv();
  if (op.is({"BATCH_MATMUL"})) {
    n.rows = n.pixels;
    n.channels = n.last;
    n.depth = double(getDim(input, op.getOptions().getInt("adj_x") ? -2 : -1));
    n.weights = double(getCount(weights));
    n.transposed = double(countTransposed(call));
    return takeTyped("bmm");
  }
  if (op.is({"SVDF"})) {
    n.rows = double(getDim(input, 0));
    n.channels = double(getDim(weights, 0));
    n.depth = double(getDim(weights, 1));
    n.memory = double(getDim(op.getInput(2), 1));
    return take("svdf " + getTypeName(op.getInput(2)) + " state");
  }
  if (op.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"})) {
    n.channels = double(getDim(op.getInput(2), 0));
    n.depth = double(getDim(op.getInput(2), 1));
    n.rows = std::max(1.0, n.inputs / n.depth);
    return takeTyped("lstm");
  }
  return std::nullopt;
}

/// These cost what they move, however large their input is.
std::optional<double> Counter::countMovement() {
  if (op.is({"ASSIGN_VARIABLE"}))
    n.bytes = getBytes(weights);
  if (op.is({"ASSIGN_VARIABLE", "DYNAMIC_UPDATE_SLICE", "EXPAND_DIMS",
             "READ_VARIABLE", "RESHAPE", "SHAPE", "SQUEEZE"}))
    return take("RESHAPE");
  if (op.is({"CALL_ONCE", "VAR_HANDLE"}))
    return 30;
  if (op.is({"EMBEDDING_LOOKUP"})) {
    n.rows = n.inputs;
    return take("EMBEDDING_LOOKUP");
  }
  if (op.is({"GATHER", "GATHER_ND"})) {
    n.rows = double(getCount(weights));
    // Each index picks a run for every position along the earlier axes.
    int64_t axis = int32_t(op.getOptions().getInt("axis"));
    axis = std::min(axis < 0 ? axis + getRank(input) : axis, getRank(input));
    for (int64_t outer = 0; outer < axis; ++outer)
      n.rows *= double(getDim(input, outer));
    n.rows = std::min(n.rows, n.elements);
    return take("GATHER");
  }
  if (op.is({"CONCATENATION"})) {
    n.rows = n.operands = double(op.getInputs().size());
    int64_t axis = int32_t(op.getOptions().getInt("axis"));
    axis = std::min(axis < 0 ? axis + getRank(output) : axis, getRank(output));
    for (int64_t outer = 0; outer < axis; ++outer)
      n.rows *= double(getDim(output, outer));
    return take("CONCATENATION");
  }
  if (op.is({"PACK", "SPLIT", "SPLIT_V", "UNPACK"})) {
    n.operands = double(std::max(op.getNumOperands(), op.getNumResults()));
    for (unsigned result = 1; result < op.getNumResults(); ++result)
      n.elements += double(getCount(op.getOutput(result)));
    return take(op.is({"PACK", "UNPACK"}) ? "UNPACK" : "SPLIT");
  }
  if (op.is({"PAD", "PADV2"})) {
    n.flag = getDim(input, -1) != getDim(output, -1) ? 1 : 0;
    n.last = double(getDim(input, -1));
    n.width = double(getDim(input, -2));
    return take(isInteger(output, 8) ? "PAD i8" : "PAD f32");
  }
  return std::nullopt;
}

double Counter::countElementwise() {
  StringRef code = llvm::StringSwitch<StringRef>(op.getCode())
                       .Cases({"REDUCE_MIN", "REDUCE_ALL"}, "REDUCE_MAX")
                       .Case("L2_POOL_2D", "AVERAGE_POOL_2D")
                       .Default(op.getCode());
  if (code.ends_with("POOL_2D"))
    follow(Sweep(call));
  if (op.is({"QUANTIZE", "DEQUANTIZE", "SOFTMAX"}))
    if (auto time =
            price(core, code + " " + getTypeName(input) + " to " + type, n))
      return *time;
  if (op.is({"ARG_MAX", "ARG_MIN"}))
    n.elements = n.inputs;
  bool broadcasts = getCount(input) != getCount(weights) &&
                    op.is({"ADD", "DIV", "MAXIMUM", "MINIMUM", "MUL", "PRELU",
                           "SQUARED_DIFFERENCE", "SUB"});
  return takeTyped(code, broadcasts ? " broadcast" : "");
}

double Counter::run() {
  if (std::optional<double> time = countProducts())
    return *time;
  if (std::optional<double> time = countMovement())
    return *time;
  return countElementwise();
}

double CmsisNnPlatform::getTime(const KernelCall &call) const {
  return traits.callTime + Counter(core, hasHelium, call).run();
}

/// The elements in whole blocks, which are aligned in the tensor and lie within
/// one channel.
static int64_t countUnrolled(int64_t channels, int64_t size, int64_t block) {
  // The channels' starts repeat after this many.
  int64_t period = block / std::gcd(size, block);
  int64_t count = 0;
  for (int64_t i = 0; i < std::min(period, channels); ++i) {
    int64_t blocks =
        ((i + 1) * size / block) - llvm::divideCeilSigned(i * size, block);
    count += std::max<int64_t>(blocks, 0) * block *
             llvm::divideCeilSigned(channels - i, period);
  }
  return count;
}

/// Fills in what the path that it names needs of `n`.
static std::string chooseDecoder(const Decoding &result, Trips &n) {
  Type element = result.type.getElementType();
  int64_t channels = std::max<int64_t>(result.channels.getCount(), 1);
  bool isLast =
      channels > 1 && result.channels.getAxis() == result.type.getRank() - 1;
  n.channels = double(channels);
  const CodecInfo &codec = getCodecInfo(result.codec);
  if (codec.sharesCodes()) {
    // A planner asks before it has settled on a root.
    constexpr unsigned usualWidth = 7;
    n.width = result.width ? result.width : usualWidth;
    n.shortWords = result.shortShare * n.elements;
    return element.isInteger(8) ? "huffman 16-bit entries"
                                : "huffman 32-bit entries";
  }
  if (!codec.indexesTables()) {
    if (channels == 1 || !result.channels.getZeroPoints())
      return "prune " + getTypeName(element);
    return isLast ? "prune i8 zero points, last axis"
                  : "prune i8 zero points, first axis";
  }
  std::string stem =
      (element.isInteger(8) ? "lut i8 width " : "lut wide width ") +
      std::to_string(result.width);
  if (isLast)
    return stem + " last axis";
  if (!element.isInteger(8) || result.width < 2 || result.width > 4)
    return stem + " general";
  n.unrolled = double(countUnrolled(channels, int64_t(n.elements) / channels,
                                    result.width == 3 ? 32 : 16));
  return stem + " unrolled";
}

double CmsisNnPlatform::getDecodeSurcharge(const Decoding &result,
                                           double perElement) const {
  Trips n;
  n.elements = double(result.type.getNumElements());
  std::string path = chooseDecoder(result, n);
  double flat = perElement * n.elements;
  return price(core, path, n).value_or(flat) - flat +
         price(core, "decode call", n).value_or(0);
}

double CmsisNnPlatform::getJoiningTime(Tensor whole, int64_t pieces,
                                       int64_t joins) const {
  // Each join but the last is an operand of another, and is copied again.
  Trips n;
  n.operands = double(pieces + joins - 1) / double(joins);
  n.rows = n.operands * double(getCount(whole)) / double(getDim(whole, -1));
  n.bytes = getBytes(whole) * (joins > 1 ? 2 : 1) / double(joins);
  return double(joins) *
         (traits.callTime + price(core, "CONCATENATION", n).value_or(0));
}
