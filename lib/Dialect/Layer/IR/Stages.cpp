//===- Stages.cpp - Layers that take turns, row by row --------------------===//

#include "crimp/Dialect/Layer/Internal/Schedule.h"
#include "llvm/ADT/SetVector.h"

#include <numeric>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// The last step's period until all are known. Strides must divide it.
constexpr int64_t kWholePeriod = 4096 * 81 * 25 * 7;
constexpr int64_t kMostTicks = 1 << 18;

namespace {
/// Row r of a result reads `span` rows of an operand, from `r * stride -
/// padding`.
struct Reach {
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t span = 1;
  /// Whether each element is read before the result's at its place is written.
  bool isPointwise = false;

  int64_t getFirstRow(int64_t row) const {
    return std::max<int64_t>((row * stride) - padding, 0);
  }
};

struct Reader {
  const Turn *turn;
  /// Absent if every row may read all of the operand.
  std::optional<Reach> reach;
  int64_t rowBytes;

  /// The first byte that is still to be read once `done` rows are made.
  int64_t getFirstByte(int64_t done) const {
    if (done >= turn->rows)
      return INT64_MAX;
    return reach ? reach->getFirstRow(done) * rowBytes : 0;
  }
};
} // namespace

static bool isOneImage(Value tensor) {
  return getShape(tensor).size() == 4 && getShape(tensor)[0] == 1;
}

static int64_t countRows(Value tensor) {
  return isOneImage(tensor) ? getShape(tensor)[1] : 1;
}

int64_t layer::getRowCount(Operation *step) {
  ArrayRef<int64_t> shape = getShape(step->getResult(0));
  return isa<ConvOp, WideConvOp, PoolOp>(step) ? shape[0] * shape[1]
                                               : countRows(step->getResult(0));
}

/// Whether each row of the result takes only that row of each input.
static bool keepsRows(CopyOp op) {
  const int64_t rows = countRows(op);
  auto staysInRow = [&](Value tensor, ArrayRef<int64_t> sizes,
                        ArrayRef<int64_t> strides) {
    if (!isOneImage(tensor) || sizes.size() < 2 || sizes[0] != 1 ||
        sizes[1] != rows || countRows(tensor) != rows)
      return false;
    // The verifier keeps the first and the last row inside, and so all.
    return strides[1] == getShape(tensor)[2] * getShape(tensor)[3];
  };
  return llvm::all_of(
      llvm::zip_equal(op.getInputs(), op.getBlocks().getAsRange<BlockAttr>()),
      [&](auto pair) {
        auto [input, block] = pair;
        return staysInRow(input, block.getSizes(), block.getFromStrides()) &&
               staysInRow(op, block.getSizes(), block.getToStrides());
      });
}

static bool canStream(Operation *step) {
  if (!isOneImage(step->getResult(0)))
    return false;
  if (auto conv = dyn_cast<ConvOp>(step))
    return !conv.isDense();
  if (auto conv = dyn_cast<WideConvOp>(step))
    return !conv.isDense();
  if (auto copy = dyn_cast<CopyOp>(step))
    return keepsRows(copy);
  return isa<PoolOp, BinaryOp, UnaryOp, LookupOp, ConvertOp>(step);
}

static std::optional<Reach> getReach(Operation *step, Value operand) {
  if (isa<BinaryOp, UnaryOp, LookupOp, ConvertOp, SoftmaxOp>(step))
    return getShape(operand) == getShape(step->getResult(0))
               ? std::optional(Reach{1, 0, 1, true})
               : std::nullopt;
  if (!canStream(step))
    return std::nullopt;
  auto y = step->getAttrOfType<AxisAttr>("y");
  return y ? Reach{y.getStride(), y.getPadding(), y.getSpan()} : Reach();
}

/// A tuned 1x1 convolution copies a pixel's inputs before it writes its
/// results. This holds of a whole call, so it counts only for a stage of one
/// step.
static bool isPixelwise(Operation *step) {
  auto op = dyn_cast<ConvOp>(step);
  AxisAttr point = AxisAttr::getPoint(step->getContext());
  return op && op.getY() == point && op.getX() == point &&
         getShape(op).drop_back() == getShape(op.getInput()).drop_back() &&
         llvm::is_contained({Kernel::Conv, Kernel::ConvHuffman}, getKernel(op));
}

static SmallVector<Reader> findReaders(const Stage &stage, Value storage) {
  SmallVector<Reader> readers;
  for (const Turn &turn : stage.turns)
    for (Value operand : getActivations(turn.op))
      if (getStorage(operand) == storage)
        readers.push_back({&turn, getReach(turn.op, operand),
                           getBytes(operand) / countRows(operand)});
  return readers;
}

/// Each step makes a row as late as it can, just before a later one reads it.
bool Graph::setTiming(Stage &stage) const {
  stage.turns.back().period = kWholePeriod;
  int64_t unit = kWholePeriod;
  int64_t start = 0;
  for (Turn &turn : llvm::reverse(MutableArrayRef(stage.turns).drop_back())) {
    Value result = turn.op->getResult(0);
    SmallVector<Reader> readers = findReaders(stage, result);
    if (readers.empty())
      return false;
    turn.delay = INT64_MAX;
    for (const Reader &reader : readers) {
      auto isView = [&](Value operand) {
        return operand != result && getStorage(operand) == result;
      };
      if (!reader.reach ||
          llvm::any_of(getActivations(reader.turn->op), isView) ||
          reader.turn->period % reader.reach->stride != 0)
        return false;
      const Reach &reach = *reader.reach;
      const int64_t period = reader.turn->period / reach.stride;
      if (&reader != readers.begin() && period != turn.period)
        return false;
      turn.period = period;
      turn.delay =
          std::min(turn.delay, reader.turn->delay -
                                   ((reach.span - 1 - reach.padding) * period));
    }
    unit = std::gcd(unit, turn.period);
    start = std::min(start, turn.delay);
  }
  for (Turn &turn : stage.turns) {
    turn.period /= unit;
    turn.delay = (turn.delay - start) / unit;
    stage.ticks =
        std::max(stage.ticks, turn.delay + ((turn.rows - 1) * turn.period) + 1);
  }
  return stage.ticks <= kMostTicks;
}

/// The rows that `turn` has made before `tick`.
static int64_t countDone(const Turn &turn, int64_t tick) {
  return std::max<int64_t>(
      llvm::divideCeilSigned(tick - turn.delay, turn.period), 0);
}

void Graph::setRings(Stage &stage) const {
  for (Turn &turn : MutableArrayRef(stage.turns).drop_back()) {
    Value result = turn.op->getResult(0);
    if (lastReads.lookup(result) >= stage.first + stage.turns.size())
      continue;
    turn.ring = 1;
    for (const Reader &reader : findReaders(stage, result)) {
      for (int64_t row = 0; row < turn.rows; ++row) {
        int64_t done =
            countDone(*reader.turn, turn.delay + (row * turn.period));
        if (done < reader.turn->rows)
          turn.ring =
              std::max(turn.ring, row + 1 - reader.reach->getFirstRow(done));
      }
    }
  }
}

void Graph::setLeads(Stage &stage) const {
  const Turn &last = stage.turns.back();
  const int64_t rowBytes = getBytes(last.op->getResult(0)) / last.rows;
  const bool isPixelwiseAlone = !stage.isStreamed() && isPixelwise(last.op);
  llvm::SmallSetVector<Value, 4> inputs;
  for (const Turn &turn : stage.turns) {
    for (Value storage : llvm::map_range(getActivations(turn.op), getStorage)) {
      bool isOuter = !storage.getDefiningOp() ||
                     positions.lookup(storage.getDefiningOp()) < stage.first;
      if (isOuter && lastReads.lookup_or(storage, SIZE_MAX) <
                         stage.first + stage.turns.size())
        inputs.insert(storage);
    }
  }

  for (Value input : inputs) {
    int64_t lead = 0;
    for (const Reader &reader : findReaders(stage, input)) {
      const bool isOwn = reader.turn == &last;
      for (int64_t row = 0; row < last.rows; ++row) {
        // Within a tick, the earlier steps have had their turn.
        int64_t unread = reader.getFirstByte(
            isOwn ? row
                  : countDone(*reader.turn,
                              last.delay + (row * last.period) + 1));
        if (isOwn && reader.reach &&
            (reader.reach->isPointwise || isPixelwiseAlone))
          unread += reader.rowBytes;
        lead = std::max(lead, ((row + 1) * rowBytes) - unread);
      }
    }
    if (lead < last.rows * rowBytes)
      stage.leads.emplace_back(input, llvm::alignTo(lead, 4));
  }
}

std::optional<Stage> Graph::makeStage(size_t first, size_t last) const {
  Stage stage;
  stage.first = first;
  for (Operation *op : ArrayRef(steps).slice(first, last - first + 1)) {
    if (first != last &&
        (!canStream(op) || op->getBlock() != steps[last]->getBlock()))
      return std::nullopt;
    stage.turns.push_back({op, getRowCount(op), 0, 1, getRowCount(op)});
  }
  if (stage.isStreamed() &&
      (!setTiming(stage) || llvm::any_of(stage.turns, [](const Turn &turn) {
        return turn.rows > kLargestSide;
      })))
    return std::nullopt;
  setRings(stage);
  setLeads(stage);
  return stage;
}

FailureOr<std::vector<Stage>> Graph::readStages() const {
  std::vector<Stage> stages;
  for (size_t first = 0, last = 0; first < steps.size(); first = ++last) {
    Attribute number = steps[first]->getAttr(kStageAttr);
    while (number && last + 1 < steps.size() &&
           steps[last + 1]->getAttr(kStageAttr) == number)
      ++last;
    std::optional<Stage> stage = makeStage(first, last);
    if (!stage)
      return steps[first]->emitOpError()
             << "cannot take turns with the rest of stage " << number;
    stages.push_back(std::move(*stage));
  }
  return stages;
}

Form layer::readForm(Operation *step, const Stage &stage) {
  Form form{getKernel(step), 0, stage.isStreamed()};
  if (auto op = dyn_cast<WeightedOpInterface>(step))
    form.tile = int64_t(op.getTile().value_or(0));
  if (auto op = dyn_cast<ConvOp>(step))
    form.order = op.getOrder().value_or(WeightOrder::Natural);
  return form;
}

StageUse layer::readUse(const Stage &stage) {
  StageUse use{&stage, 0, true};
  for (const Turn &turn : stage.turns) {
    Form form = readForm(turn.op, stage);
    use.scratchBytes =
        std::max(use.scratchBytes, getScratchBytes(turn.op, form));
    use.overwritesInputs = stage.isStreamed() || writesInOrder(turn.op, form);
  }
  return use;
}
