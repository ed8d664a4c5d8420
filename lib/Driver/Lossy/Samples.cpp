//===- Samples.cpp - Inputs for a TFLite model, and its results -----------===//

#include "Lossy/Samples.h"

#include "Kinds/ModelKind.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace mlir;
using namespace crimp;
using llvm::createStringError;

/// Gives real numbers the type of `input`, and counts those beyond its range.
static llvm::Expected<std::vector<uint8_t>> convert(const Array &array,
                                                    const InputPort &input,
                                                    const ArrayType &type,
                                                    size_t &clipped) {
  auto [scale, zeroPoint] = input.quantization.value_or(std::pair(1.0F, 0));
  const unsigned bits = 8 * type.elementSize;
  const auto lowest = double(type.kind == 'u' ? 0 : llvm::minIntN(bits));
  const double highest = lowest + double(llvm::maxUIntN(bits));
  std::vector<uint8_t> bytes(array.type.getElementCount() * type.elementSize);
  for (size_t i = 0; i < bytes.size() / type.elementSize; ++i) {
    double number = array.getNumber(i);
    if (!std::isfinite(number))
      return createStringError("it holds a NaN or an infinity");
    double level = std::round(number / scale) + double(zeroPoint);
    clipped += type.kind != 'f' && (level < lowest || level > highest);
    int64_t value = type.kind == 'f'
                        ? llvm::bit_cast<int32_t>(float(number))
                        : int64_t(std::clamp(level, lowest, highest));
    std::memcpy(&bytes[i * type.elementSize], &value, type.elementSize);
  }
  return bytes;
}

/// The shape of each sample in `array`, if that is within `bound`.
static SmallVector<int64_t, 4> getDynamicShape(ArrayRef<int64_t> array,
                                               ArrayRef<int64_t> bound) {
  SmallVector<int64_t, 4> shape(array.drop_front(array.size() > bound.size()));
  if (array.size() == bound.size() && !bound.empty())
    shape.front() = 1;
  bool fits = llvm::equal(shape, bound, std::less_equal<>());
  return fits ? shape : llvm::to_vector<4>(bound);
}

static llvm::Expected<Array> fit(Array array, const InputPort &input,
                                 Location loc) {
  StringRef name = input.names.front();
  std::optional<ArrayType> type = input.type;
  if (!type)
    return createStringError("the input \"" + name +
                             "\" has a type that NumPy lacks");
  if (input.isDynamic)
    type->shape = getDynamicShape(array.type.shape, type->shape);
  std::optional<int64_t> count = array.type.countSamples(*type);
  if (!type->shape.empty() && type->shape.front() == 1 &&
      ArrayRef(type->shape).drop_front() == ArrayRef(array.type.shape))
    count = 1;
  bool takesReals = type->kind == 'f'
                        ? type->elementSize == 4
                        : type->elementSize <= 4 && input.quantization;
  bool isReal = array.type.kind == 'f' && takesReals;
  if (!count || !(isReal || array.type.hasElementsOf(*type)))
    return createStringError(
        "the input \"" + name + "\" is " + type->describe() +
        (takesReals && type->kind != 'f' ? ", or floats to quantize" : "") +
        ", but the file holds " + array.type.describe());
  if (*count == 0)
    return createStringError("it holds no samples");

  size_t clipped = 0;
  if (isReal)
    if (llvm::Error error =
            convert(array, input, *type, clipped).moveInto(array.bytes))
      return error;
  if (size_t share =
          100 * clipped / std::max<size_t>(array.type.getElementCount(), 1);
      share >= 5)
    emitWarning(loc) << share
                     << "% of the values are beyond the range of the input \""
                     << name << "\"; are they scaled as the model expects?";
  type->shape.insert(type->shape.begin(), *count);
  return Array{std::move(*type), std::move(array.bytes)};
}

FailureOr<Samples> Samples::read(const Model &model, StringRef path) {
  MLIRContext &context = *model.getLoc().getContext();
  func::FuncOp graph =
      model.getKind().getTraits().runsOnSamples ? getMainGraph(model) : nullptr;
  std::vector<InputPort> ports;
  if (graph &&
      (graph.getNumResults() != 0 || et::getProgram(model.getModule())))
    ports = getInputPorts(graph);
  if (ports.empty())
    return emitError(model.getLoc(),
                     "only a TFLite model or an ExecuTorch program with inputs "
                     "and outputs can be run on samples");
  llvm::Expected<NamedArrays> arrays = readArrays(path);
  if (!arrays)
    return emitIfError(context, arrays.takeError());

  Location loc = FileLineColLoc::get(&context, path, 0, 0);
  Samples samples;
  for (const InputPort &input : ports) {
    ArrayRef<std::string> names = input.names;
    auto found = arrays->end();
    for (const std::string &name : names)
      if (found == arrays->end())
        found = llvm::find_if(
            *arrays, [&](const auto &entry) { return entry.first == name; });
    // Such an archive often holds labels too.
    auto canBeInput = [&](const auto &entry) {
      return arrays->size() == 1 ||
             (input.type && entry.second.type.countSamples(*input.type));
    };
    if (found == arrays->end() && ports.size() == 1 &&
        llvm::count_if(*arrays, canBeInput) == 1)
      found = llvm::find_if(*arrays, canBeInput);
    if (found == arrays->end())
      return emitError(loc)
             << "input " << samples.inputs.size()
             << " of the model needs a .npz with an array called \""
             << llvm::join(names, "\" or \"") << "\", but this holds \""
             << llvm::join(llvm::make_first_range(*arrays), "\", \"") << "\"";
    llvm::Expected<Array> array = fit(found->second, input, loc);
    if (!array)
      return emitError(loc, toString(array.takeError()));
    samples.inputs.push_back(std::move(*array));
    if (int64_t count = samples.inputs.back().type.shape.front();
        count != samples.size())
      return emitError(loc)
             << "it has " << count << " samples of \"" << names.front()
             << "\", but " << samples.size() << " of the first input";
  }
  return samples;
}

FailureOr<Samples> Samples::fromBytes(const Model &model, int64_t count,
                                      std::vector<std::vector<uint8_t>> bytes) {
  if (bytes.empty())
    return emitError(model.getLoc(),
                     "only a model with inputs can be run on samples");
  Samples samples;
  for (auto [input, own] :
       llvm::zip_equal(getMainGraph(model).getArguments(), bytes)) {
    std::optional<ArrayType> type = getArrayType(input.getType());
    if (!type)
      return emitError(model.getLoc())
             << describeTensor(input) << " has a type that NumPy lacks";
    type->shape.insert(type->shape.begin(), count);
    samples.inputs.push_back({std::move(*type), std::move(own)});
  }
  return samples;
}

std::optional<Samples> Samples::makeUp(func::FuncOp graph, int64_t count) {
  Samples samples;
  samples.method = et::getFields(graph).getString("name");
  std::minstd_rand random(graph.getNumArguments() + 1);
  for (const InputPort &port : getInputPorts(graph)) {
    if (!port.type || (port.type->kind == 'f' && port.type->elementSize != 4))
      return std::nullopt;
    Array &array = samples.inputs.emplace_back(Array{*port.type, {}});
    array.type.shape.insert(array.type.shape.begin(), count);
    array.bytes.resize(array.type.getBytes());
    // Ones and a few zeros make sense as tokens, as positions and as a mask.
    for (size_t start = 0; start < array.bytes.size();
         start += array.type.elementSize) {
      float real = (float(random() % 2001) / 1000) - 1;
      if (array.type.kind == 'f')
        std::memcpy(&array.bytes[start], &real, sizeof(real));
      else
        array.bytes[start] = real < 0.5F;
    }
  }
  return samples.inputs.empty() ? std::nullopt : std::optional(samples);
}

Samples Samples::select(function_ref<bool(int64_t)> isWanted) const {
  Samples chosen{{}, method};
  for (const Array &all : inputs) {
    Array &some = chosen.inputs.emplace_back(Array{all.type, {}});
    some.type.shape.front() = 0;
    for (int64_t sample :
         llvm::make_filter_range(llvm::seq(size()), isWanted)) {
      llvm::append_range(some.bytes, all.getSample(sample));
      ++some.type.shape.front();
    }
  }
  return chosen;
}

std::pair<Samples, Samples> Samples::holdSomeBack() const {
  const int64_t period = std::clamp<int64_t>(size(), 2, 5);
  auto isHeldBack = [&](int64_t sample) {
    return sample % period == period - 1;
  };
  return {select(std::not_fn(isHeldBack)), select(isHeldBack)};
}

Samples Samples::selectAtMost(int64_t count) const {
  count = std::clamp<int64_t>(count, 1, size());
  return select(
      [&](int64_t sample) { return (sample * count) % size() < count; });
}

FailureOr<RunResult> Samples::run(const Model &model, ArrayRef<Value> tensors,
                                  bool needsTflm,
                                  const Progress &progress) const {
  if (et::getProgram(model.getModule()))
    return runOn(model, {}, {kExecuTorch}, progress);
  return runOn(
      model, tensors,
      ArrayRef<StringRef>({kLiteRt, kTflm}).drop_front(needsTflm ? 1 : 0),
      progress);
}

FailureOr<RunResult> Samples::runOn(const Model &model, ArrayRef<Value> tensors,
                                    ArrayRef<StringRef> runtimes,
                                    const Progress &progress) const {
  func::FuncOp graph = getMainGraph(model);
  for (func::FuncOp other : getEntryPoints(model))
    if (et::getFields(other).getString("name") == method)
      graph = other;
  RunRequest request{model.getBytes(),
                     llvm::to_vector<2>(runtimes),
                     inputs,
                     {},
                     {},
                     int64_t{16} << 20,
                     et::getFields(graph).getString("name").str(),
                     describeArguments(graph)};
  for (Value tensor : tensors)
    request.tensors.push_back(getRecord(tensor).getIndex().value_or(-1));
  for (Value tensor :
       tensors.empty()
           ? ValueRange(graph.front().getTerminator()->getOperands())
           : tensors) {
    std::optional<ArrayType> type = getArrayType(tensor.getType());
    if (!type)
      return emitError(model.getLoc())
             << describeTensor(tensor) << " has a type that NumPy lacks";
    request.types.push_back(std::move(*type));
  }
  for (auto function : model.getModule().getOps<func::FuncOp>())
    for (Value tensor : getTensors(function))
      request.arenaBytes +=
          1024 + (2 * getByteSize(tensor.getType()).value_or(0));

  llvm::Expected<RunResult> result = runModel(request, progress);
  if (!result)
    return emitError(model.getLoc(), kCannotRun + toString(result.takeError()));
  return std::move(*result);
}
