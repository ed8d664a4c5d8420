//===- Samples.cpp - Inputs for a TFLite model, and its results -----------===//

#include "Lossy/Samples.h"

#include "Kinds/ModelKind.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;
using llvm::createStringError;

func::FuncOp crimp::getMainGraph(const Model &model) {
  auto functions = model.getModule().getOps<func::FuncOp>();
  return functions.empty() ? nullptr : *functions.begin();
}

/// Nothing unless NumPy has a type for `tensor`.
static std::optional<ArrayType> getArrayType(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  Type element = type ? type.getElementType() : nullptr;
  if (!type || !getByteSize(type) || !element.isIntOrFloat() ||
      element.isBF16() ||
      !llvm::is_contained({1, 8, 16, 32, 64}, type.getElementTypeBitWidth()))
    return std::nullopt;
  char kind = element.isUnsignedInteger() ? 'u' : 'i';
  if (element.isFloat() || element.isInteger(1))
    kind = element.isFloat() ? 'f' : 'b';
  return ArrayType{kind, llvm::divideCeil(type.getElementTypeBitWidth(), 8),
                   llvm::to_vector<4>(type.getShape())};
}

/// The names that `input` may have in a .npz file: those of its signatures
/// first, then its own, then NumPy's for its position.
static SmallVector<std::string> getNames(const Model &model,
                                         BlockArgument input) {
  SmallVector<std::string> names;
  RecordAttr record = getRecord(input);
  for (Fields signature : tfl::getFields(tfl::getModel(model.getModule()))
                              .getTables("signature_defs"))
    for (Fields entry : signature.getTables("inputs"))
      if (signature.getInt("subgraph_index") == 0 &&
          entry.getInt("tensor_index") == record.getIndex())
        names.push_back(entry.getString("name").str());
  if (record.getName() && !record.getName().empty())
    names.push_back(record.getName().str());
  names.push_back("arr_" + std::to_string(input.getArgNumber()));
  return names;
}

/// Gives real numbers the type of `input`, and counts those beyond its range.
static llvm::Expected<std::vector<uint8_t>> convert(const Array &array,
                                                    Value input,
                                                    const ArrayType &type,
                                                    size_t &clipped) {
  auto [scale, zeroPoint] = tfl::getScaleAndZeroPoint(input);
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

static llvm::Expected<Array> fit(Array array, Value input, StringRef name,
                                 Location loc) {
  std::optional<ArrayType> type = getArrayType(input);
  if (!type)
    return createStringError("the input \"" + name +
                             "\" has a type that NumPy lacks");
  std::optional<int64_t> count = array.type.countSamples(*type);
  if (!type->shape.empty() && type->shape.front() == 1 &&
      ArrayRef(type->shape).drop_front() == ArrayRef(array.type.shape))
    count = 1;
  bool takesReals =
      type->kind == 'f'
          ? type->elementSize == 4
          : type->elementSize <= 4 && tfl::getQuantization(input).has("scale");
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
  if (!graph || graph.getNumArguments() == 0 || graph.getNumResults() == 0)
    return emitError(
        model.getLoc(),
        "only a TFLite model with inputs and outputs can be run on samples");
  llvm::Expected<NamedArrays> arrays = readArrays(path);
  if (!arrays)
    return emitIfError(context, arrays.takeError());

  Location loc = FileLineColLoc::get(&context, path, 0, 0);
  Samples samples;
  for (BlockArgument input : graph.getArguments()) {
    SmallVector<std::string> names = getNames(model, input);
    auto found = arrays->end();
    for (const std::string &name : names)
      if (found == arrays->end())
        found = llvm::find_if(
            *arrays, [&](const auto &entry) { return entry.first == name; });
    // Such an archive often holds labels too.
    auto canBeInput = [&](const auto &entry) {
      std::optional<ArrayType> type = getArrayType(input);
      return arrays->size() == 1 ||
             (type && entry.second.type.countSamples(*type));
    };
    if (found == arrays->end() && graph.getNumArguments() == 1 &&
        llvm::count_if(*arrays, canBeInput) == 1)
      found = llvm::find_if(*arrays, canBeInput);
    if (found == arrays->end())
      return emitError(loc)
             << "input " << input.getArgNumber()
             << " of the model needs a .npz with an array called \""
             << llvm::join(names, "\" or \"") << "\", but this holds \""
             << llvm::join(llvm::make_first_range(*arrays), "\", \"") << "\"";
    llvm::Expected<Array> array = fit(found->second, input, names.front(), loc);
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
    std::optional<ArrayType> type = getArrayType(input);
    if (!type)
      return emitError(model.getLoc())
             << describeTensor(input) << " has a type that NumPy lacks";
    type->shape.insert(type->shape.begin(), count);
    samples.inputs.push_back({std::move(*type), std::move(own)});
  }
  return samples;
}

Samples Samples::select(function_ref<bool(int64_t)> isWanted) const {
  Samples chosen;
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

FailureOr<RunResult> Samples::run(const Model &model, ArrayRef<Value> tensors,
                                  bool needsTflm,
                                  const Progress &progress) const {
  return runOn(
      model, tensors,
      ArrayRef<StringRef>({kLiteRt, kTflm}).drop_front(needsTflm ? 1 : 0),
      progress);
}

FailureOr<RunResult> Samples::runOn(const Model &model, ArrayRef<Value> tensors,
                                    ArrayRef<StringRef> runtimes,
                                    const Progress &progress) const {
  func::FuncOp graph = getMainGraph(model);
  RunRequest request{
      model.getBytes(), llvm::to_vector<2>(runtimes), inputs, {}, {},
      int64_t{16} << 20};
  for (Value tensor : tensors)
    request.tensors.push_back(getRecord(tensor).getIndex().value_or(-1));
  for (Value tensor :
       tensors.empty()
           ? ValueRange(graph.front().getTerminator()->getOperands())
           : tensors) {
    std::optional<ArrayType> type = getArrayType(tensor);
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
    return emitError(model.getLoc(),
                     "cannot run it: " + toString(result.takeError()));
  return std::move(*result);
}
