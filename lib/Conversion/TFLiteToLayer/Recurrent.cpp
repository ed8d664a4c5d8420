//===- Recurrent.cpp - Operators with a variable tensor -------------------===//

#include "Operator.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// Whether input `position` is a constant matrix with one scale and no zero
/// point.
static bool expectMatrix(Operator &op, unsigned position, unsigned bits) {
  Value matrix = op.getInput(position);
  return op.expect(op.to.getFixedBytes(matrix).has_value(),
                   "has weights that are sparse or not constant") &&
         op.expect(getElementTypeOrSelf(matrix).isSignlessInteger(bits),
                   "has weights that are not int" + Twine(bits)) &&
         op.expectShapes(op.getInputShape(position).size() == 2 &&
                         op.to.whyNotHeld(matrix).empty()) &&
         op.expect(op.getQuantization(matrix).zero == 0,
                   "has weights whose zero point is not 0");
}

/// The state for the variable tensor at `position`; null after a refusal.
static Value createState(Operator &op, unsigned position, unsigned bits,
                         Shape shape) {
  Value tensor = op.getInput(position);
  if (!op.expect(
          tensor &&
              isa_and_present<TensorOp, ConstantOp>(tensor.getDefiningOp()) &&
              tfl::getFields(tensor).getInt("is_variable") != 0 &&
              llvm::count_if(
                  tensor.getUsers(),
                  [](Operation *user) { return !isa<KeepOp>(user); }) == 1,
          "has no variable tensor of its own for its state") ||
      !op.expect(getElementTypeOrSelf(tensor).isSignlessInteger(bits),
                 "has a state that is not int" + Twine(bits)) ||
      !op.expectShapes(layer::getShape(tensor) == shape &&
                       layer::getBytes(tensor) <= layer::kLargestTensorBytes))
    return nullptr;
  const int32_t zero = op.getQuantization(tensor).zero;
  return op.create<layer::StateOp>(tensor.getType(),
                                   int8_t(bits == 8 ? zero : 0));
}

static float getInputScale(Operator &op, unsigned position) {
  return op.getQuantization(op.getInput(position)).scale;
}

static auto getMultipliers(ArrayRef<Scale> scales) {
  return llvm::map_to_vector(scales, std::mem_fn(&Scale::multiplier));
}
static auto getShifts(ArrayRef<Scale> scales) {
  return llvm::map_to_vector(scales, std::mem_fn(&Scale::shift));
}

/// TFLM ignores the fused activation of a quantized SVDF.
void tfl::lowerSvdf(Operator &op) {
  enum Input : uint8_t { Data, Features, Times, Bias, Memory };
  const unsigned bits =
      op.getInput(Times) &&
              getElementTypeOrSelf(op.getInput(Times)).isInteger(16)
          ? 16
          : 8;
  if (!expectMatrix(op, Features, 8) || !expectMatrix(op, Times, bits))
    return;
  const Integers bias = op.getIntegers(Bias, "bias");
  Shape in = op.getInputShape(), times = op.getInputShape(Times);
  const auto units = int64_t(bias.size());
  if (!op.expectShapes(in.size() == 2 &&
                       op.getInputShape(Features) == Shape{times[0], in[1]} &&
                       units * op.options.getInt("rank") == times[0] &&
                       op.getOutputShape() == Shape{in[0], units}))
    return;
  Value memory = createState(op, Memory, bits, {in[0], times[0] * times[1]});
  if (op.isRefused())
    return;
  const Quantization input = op.getQuantization(op.getInput()),
                     output = op.getQuantization(op.getOutput()),
                     kept = op.getQuantization(op.getInput(Memory));
  // These are products of floats.
  const Scale scales[] = {
      op.getScale(input.scale * getInputScale(op, Features) / kept.scale),
      op.getScale(kept.scale * getInputScale(op, Times) / output.scale)};
  op.write(op.create<layer::SvdfOp>(
      op.getType(), op.read(), op.read(Features), op.read(Times), memory,
      layer::RangeAttr::get(op.getContext(), input.zero, output.zero, -128,
                            127),
      kept.zero, llvm::to_vector_of<int32_t>(bias), getMultipliers(scales),
      getShifts(scales)));
}

namespace {
/// The first of each has the input gate's; three more follow.
enum LstmInput : uint8_t {
  Weights = 1,
  RecurrentWeights = 5,
  Peepholes = 9,
  Biases = 12,
  Projection = 16,
  Hidden = 18,
  Cell,
  Normalization
};
} // namespace
constexpr unsigned kGates = 4;
constexpr double kGateUnit = 1.0 / (1 << 12);
constexpr double kResultUnit = 1.0 / (1 << 15);

/// One matrix of the four from input `first` on, with the scales of their sums.
static Value stackGates(Operator &op, unsigned first, Shape shape,
                        float vectorScale, SmallVectorImpl<Scale> &scales) {
  std::vector<uint8_t> bytes;
  for (unsigned position = first; position < first + kGates; ++position) {
    if (!expectMatrix(op, position, 8) ||
        !op.expectShapes(op.getInputShape(position) == shape))
      return nullptr;
    llvm::append_range(bytes, *op.to.getFixedBytes(op.getInput(position)));
    scales.push_back(op.getScale(
        double(vectorScale * getInputScale(op, position)) / kGateUnit));
  }
  return op.to.createConstant(
      op.getInput(first),
      op.to.buffers.getOrCreate(op.loc, "gates", std::move(bytes), 16),
      {kGates * shape[0], shape[1]});
}

void tfl::lowerLstm(Operator &op) {
  constexpr int64_t tanh = 4;
  for (auto [first, count] : {std::pair(Peepholes, 3), std::pair(Projection, 2),
                              std::pair(Normalization, 4)})
    for (int i = 0; i < count; ++i)
      op.expect(!op.getInput(first + i),
                "has peepholes, a projection or normalization");
  op.expect(op.options.getInt("fused_activation_function") == tanh,
            "has another activation than tanh");
  Shape in = op.getInputShape(), out = op.getOutputShape();
  if (!op.expectShapes(in.size() == 3 && out.size() == 3 &&
                       in.drop_back() == out.drop_back()))
    return;
  const bool isTimeMajor = op.options.getInt("time_major") != 0;
  const int64_t batches = in[isTimeMajor ? 1 : 0], units = out[2];
  Value hidden = createState(op, Hidden, 8, {batches, units});
  Value cell = createState(op, Cell, 16, {batches, units});
  if (op.isRefused())
    return;

  const Quantization input = op.getQuantization(op.getInput()),
                     output = op.getQuantization(op.getInput(Hidden));
  SmallVector<Scale> scales;
  Value weights = stackGates(op, Weights, {units, in[2]}, input.scale, scales);
  Value recurrent =
      stackGates(op, RecurrentWeights, {units, units}, output.scale, scales);
  SmallVector<int32_t> bias;
  for (unsigned gate = 0; gate < kGates; ++gate) {
    llvm::append_range(bias, op.getIntegers(Biases + gate, "bias"));
    op.expectShapes(int64_t(bias.size()) == (gate + 1) * units);
  }
  const float cellScale = getInputScale(op, Cell);
  const auto exponent =
      int32_t(std::round(std::log(cellScale) * (1 / std::log(2.0F))));
  for (double factor : {kResultUnit * cellScale / cellScale,
                        kResultUnit * kResultUnit / cellScale,
                        kResultUnit * kResultUnit / output.scale})
    scales.push_back(op.getScale(factor));
  const double clip = op.getFloatOption("cell_clip");
  if (op.expect(exponent >= layer::kLeastCellExponent &&
                    exponent <= layer::kLargestCellExponent,
                "has scales that overflow TFLM's arithmetic"))
    op.write(op.create<layer::LstmOp>(
        op.getType(), op.read(), weights, recurrent, hidden, cell,
        layer::RangeAttr::get(op.getContext(), input.zero, output.zero, -128,
                              127),
        bias, getMultipliers(scales), getShifts(scales), exponent,
        clip > 0 ? int32_t(std::min<double>(clip / cellScale, INT16_MAX)) : -1,
        isTimeMajor));
}
