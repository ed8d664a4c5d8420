//===- Recurrent.cpp - Operators with a variable tensor -------------------===//

#include "Weighted.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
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
static Value createState(Operator &op, unsigned position, Type type,
                         Shape shape) {
  Value tensor = op.getInput(position);
  if (!op.expect(
          tensor &&
              isa_and_present<TensorOp, ConstantOp>(tensor.getDefiningOp()) &&
              tfl::getFields(tensor).getInt("is_variable") != 0 &&
              llvm::count_if(
                  tensor.getUsers(),
                  [](Operation *user) { return !isa<KeepOp>(user); }) == 1 &&
              op.to.takenStates.insert(tensor).second,
          "has no variable tensor of its own for its state") ||
      !op.expect(getElementTypeOrSelf(tensor) == type,
                 "has a state of another type") ||
      !op.expectShapes(getShape(tensor) == shape &&
                       getBytes(tensor) <= kLargestTensorBytes))
    return nullptr;
  const int32_t zero = type.isF32() ? 0 : op.getQuantization(tensor).zero;
  return op.to.createState(op.loc, tensor.getType(),
                           int8_t(type.isInteger(8) ? zero : 0));
}

static float getInputScale(Operator &op, unsigned position) {
  return op.getQuantization(op.getInput(position)).scale;
}

namespace {
enum SvdfInput : uint8_t { Features = 1, Times, Bias, Memory };
} // namespace

static void writeFloatSvdf(Operator &op) {
  const Weights features = Weights::read(op, Features, 2);
  std::optional<SmallVector<float>> times = op.to.getFloats(op.getInput(Times));
  Shape in = op.getInputShape(), out = op.getOutputShape();
  if (!op.expect(times.has_value(),
                 "has weights that are sparse or not constant") ||
      !op.expectShapes(in.size() == 2 && out.size() == 2 && in[0] == out[0] &&
                       features.shape[1] == in[1] &&
                       features.shape[0] ==
                           out[1] * op.options.getInt("rank") &&
                       op.getInputShape(Times).size() == 2 && !times->empty() &&
                       op.getInputShape(Times)[0] == features.shape[0]))
    return;
  const int64_t filters = features.shape[0],
                length = op.getInputShape(Times)[1];
  Value memory = createState(op, Memory, op.builder.getF32Type(),
                             {in[0], filters * length});
  Convolution dense = Convolution::makeDense(op, op.read(), features), sums;
  dense.appendBias(op, nullptr, filters);
  sums.appendBias(op, op.getInput(Bias), out[1]);
  const Limits limits = op.getLimits();
  Value latest = dense.create(op);
  if (!latest)
    return;
  const Integers shape = {in[0], filters, length};
  const Walk all(shape), older = all.slice(2, 1, length - 1);
  SmallVector<LayerBuilder::Part, 1> parts = {
      {latest, Walk({in[0], filters, 1}), all.slice(2, length - 1, 1)}};
  if (length > 1)
    parts.push_back({memory, older, all.slice(2, 0, length - 1)});
  Value kept = op.assemble(shape, parts);
  op.store(kept, memory);
  auto createFloats = [&](Shape own, ArrayRef<float> floats) {
    return op.createConstant(op.builder.getF32Type(), own, toBytes(floats));
  };
  Value terms = op.combine(BinaryKind::Multiply, kept,
                           createFloats({filters, length}, *times));
  Value totals = op.reduce(
      ReduceKind::Sum,
      op.reshape(terms, {in[0] * out[1], filters / out[1] * length, 1}));
  totals = op.reshape(totals, out);
  op.write(op.combine(BinaryKind::Add, totals,
                      createFloats(out[1], sums.floatBias), limits));
}

/// TFLM ignores the fused activation of a quantized SVDF.
void tfl::lowerSvdf(Operator &op) {
  if (op.isFloat())
    return writeFloatSvdf(op);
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
  Value memory = createState(op, Memory, op.builder.getIntegerType(bits),
                             {in[0], times[0] * times[1]});
  if (op.isRefused())
    return;
  const Quantization input = op.getQuantization(op.getInput()),
                     output = op.getQuantization(op.getOutput()),
                     kept = op.getQuantization(op.getInput(Memory));
  // These are products of floats.
  const Scale scales[] = {
      op.getScale(input.scale * getInputScale(op, Features) / kept.scale),
      op.getScale(kept.scale * getInputScale(op, Times) / output.scale)};
  op.write(op.create<SvdfOp>(op.getType(), op.read(), op.read(Features),
                             op.read(Times), memory,
                             op.getFullRange(input.zero, output.zero),
                             kept.zero, llvm::to_vector_of<int32_t>(bias),
                             getMultipliers(scales), getShifts(scales)));
}

namespace {
/// The first of each has the input gate's; three more follow.
enum LstmInput : uint8_t {
  InputWeights = 1,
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

/// One matrix of the four from input `first` on. Integers get a scale for each
/// row.
static Weights stackGates(Operator &op, unsigned first, Shape shape) {
  Weights stack;
  std::vector<uint8_t> bytes;
  for (unsigned position = first; position < first + kGates; ++position) {
    Weights gate = Weights::read(op, position, 2);
    if (!op.expectShapes(Shape(gate.shape) == shape) ||
        !op.expect(op.isFloat() ? position == first || gate.scales.empty() ==
                                                           stack.scales.empty()
                                : gate.scales.size() == 1,
                   "has gates whose weights are not quantized alike"))
      return stack;
    if (gate.scales.size() == 1)
      gate.scales.assign(shape[0], gate.scales.front());
    stack.scales.append(gate.scales);
    stack.source = stack.source ? stack.source : gate.source;
    llvm::append_range(bytes, gate.buffer.getBytes());
  }
  stack.shape = {kGates * shape[0], shape[1]};
  stack.setBytes(op, std::move(bytes));
  return stack;
}

namespace {
/// What an LSTM of any type has.
class Lstm {
public:
  explicit Lstm(Operator &op);

  void writeInt8();
  /// Of floats or int16: a loop over ordinary layers, so its weights are coded
  /// as theirs are.
  void writeWide();

private:
  void readScales();
  Value addGates(Value vector, const Weights &weights, bool isInput);
  Value squash(UnaryKind kind, Value gate, int exponent = -12);
  Value multiply(Value a, Value b, size_t scale);
  /// Updates the states, and returns the output.
  Value step(Value input);

  Operator &op;
  bool isTimeMajor = false;
  int64_t batches = 0, units = 0;
  Value hidden, cell;
  Weights weights, recurrent;
  Convolution biases;
  /// In the order that `layer.lstm` has them.
  SmallVector<Scale> scales;
  int32_t cellExponent = 0;
  /// As an element of the cell; negative for none.
  float cellLimit = -1;
};
} // namespace

Lstm::Lstm(Operator &op)
    : op(op), isTimeMajor(op.options.getInt("time_major") != 0) {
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
  batches = in[isTimeMajor ? 1 : 0];
  units = out[2];
  Type type = op.getType().getElementType();
  hidden = createState(op, Hidden, type, {batches, units});
  cell = createState(op, Cell, op.isFloat() ? type : op.builder.getI16Type(),
                     {batches, units});
  weights = stackGates(op, InputWeights, {units, in[2]});
  recurrent = stackGates(op, RecurrentWeights, {units, units});
  for (unsigned gate = 0; gate < kGates; ++gate)
    biases.appendBias(op, op.getInput(Biases + gate), units);
  if (const float clip = op.getFloatOption("cell_clip"); clip > 0)
    cellLimit = clip;
  if (!op.isRefused() && !op.isFloat())
    readScales();
}

void Lstm::readScales() {
  const float output = getInputScale(op, Hidden),
              cellScale = getInputScale(op, Cell);
  for (auto [step, matrix] : {std::pair(getInputScale(op, 0), &weights),
                              std::pair(output, &recurrent)})
    for (unsigned gate = 0; gate < kGates; ++gate)
      scales.push_back(
          op.getScale(double(step * matrix->scales[gate * units]) / kGateUnit));
  for (double factor : {kResultUnit * cellScale / cellScale,
                        kResultUnit * kResultUnit / cellScale,
                        kResultUnit * kResultUnit / output})
    scales.push_back(op.getScale(factor));
  cellExponent =
      int32_t(std::round(std::log(cellScale) * (1 / std::log(2.0F))));
  op.expect(cellExponent >= kLeastCellExponent &&
                cellExponent <= kLargestCellExponent,
            "has scales that overflow TFLM's arithmetic");
  if (cellLimit > 0)
    cellLimit = float(
        std::floor(std::min<double>(double(cellLimit) / cellScale, INT16_MAX)));
}

void Lstm::writeInt8() {
  Value input = op.read(), first = weights.create(op);
  op.write(op.create<LstmOp>(
      op.getType(), input, first, recurrent.create(op), hidden, cell,
      op.getFullRange(op.getQuantization(op.getInput()).zero,
                      op.getQuantization(op.getInput(Hidden)).zero),
      llvm::to_vector_of<int32_t>(biases.bias), getMultipliers(scales),
      getShifts(scales), cellExponent, int32_t(cellLimit), isTimeMajor));
}

Value Lstm::addGates(Value vector, const Weights &matrix, bool isInput) {
  Convolution dense = Convolution::makeDense(op, vector, matrix);
  dense.appendBias(op, nullptr, kGates * units);
  if (isInput)
    std::tie(dense.bias, dense.floatBias) =
        std::tie(biases.bias, biases.floatBias);
  for (unsigned gate = 0; gate < kGates && !op.isFloat(); ++gate)
    dense.scales.append(units, scales[(isInput ? 0 : kGates) + gate]);
  return dense.create(op);
}

/// An int16 `gate` is in units of 2^`exponent`.
Value Lstm::squash(UnaryKind kind, Value gate, int exponent) {
  return op.create<UnaryOp>(kind, gate, 3 << std::max(exponent + 12, 0),
                            std::max(-12 - exponent, 0));
}

Value Lstm::multiply(Value a, Value b, size_t scale) {
  return op.isFloat()
             ? op.combine(BinaryKind::Multiply, a, b)
             : op.combineScaled(BinaryKind::Multiply, a, b, op.getFullRange(),
                                0, {scales[(2 * kGates) + scale]}, kNoLimits);
}

Value Lstm::step(Value input) {
  Value first = addGates(op.reshape(input, {batches, op.getInputShape()[2]}),
                         weights, true);
  Value second = addGates(hidden, recurrent, false);
  if (op.isRefused())
    return hidden;
  Value sums = op.combine(BinaryKind::Add, first, second);
  SmallVector<Value> gates;
  for (int64_t gate = 0; gate < kGates; ++gate)
    gates.push_back(squash(
        gate == 2 ? UnaryKind::Tanh : UnaryKind::Logistic,
        op.gather(
            sums,
            Walk({batches, kGates * units}).slice(1, gate * units, units))));
  Value kept = multiply(gates[1], cell, 0);
  Value next =
      op.combine(BinaryKind::Add, kept, multiply(gates[0], gates[2], 1),
                 cellLimit < 0 ? kNoLimits : Limits{-cellLimit, cellLimit});
  op.store(next, cell);
  Value output =
      multiply(squash(UnaryKind::Tanh, next, cellExponent), gates[3], 2);
  op.store(output, hidden);
  return output;
}

void Lstm::writeWide() {
  if (op.isInt(16))
    op.expect(op.getQuantization(op.getInput()).zero == 0 &&
                  op.getQuantization(op.getInput(Hidden)).zero == 0 &&
                  op.getInput(Biases) && holdsIntegers(op.getInput(Biases), 64),
              "has a zero point, or a bias that is not int64");
  const int64_t steps = op.getInputShape()[isTimeMajor ? 0 : 1];
  if (steps == 1)
    return op.write(step(op.read()));
  const int64_t outer = isTimeMajor ? 1 : batches,
                length = getElementCount(op.getInput()) / outer / steps;
  Value inputs = op.reshape(op.read(), {1, outer, steps, length});
  Value outputs = op.create<VariableOp>(
      op.getType().clone({outer, steps, batches / outer * units}));
  Value time = op.createVariable(
      op.createConstant(op.builder.getI32Type(), 1, std::vector<uint8_t>(4)));
  auto loop = op.create<WhileOp>(steps);
  op.fillRegion(loop.getTest(), [&] {
    op.create<ConditionOp>(op.combine(BinaryKind::Less, time,
                                      op.createScalar(time, double(steps))));
  });
  op.fillRegion(loop.getLoop(), [&] {
    Value output =
        step(op.create<TakeOp>(op.getType().clone({1, outer, 1, length}),
                               inputs, op.reshape(time, {1, 1, 1})));
    output = op.reshape(output, {outer, 1, batches / outer * units});
    // A start beyond an axis is moved back, so the time serves for all three.
    op.store(output, outputs, op.broadcast(time, 3));
    op.store(op.combine(BinaryKind::Add, time, op.createScalar(time, 1)), time);
  });
  op.write(outputs);
}

void tfl::lowerLstm(Operator &op) {
  Lstm lstm(op);
  if (!op.isRefused())
    op.isInt(8) ? lstm.writeInt8() : lstm.writeWide();
}
