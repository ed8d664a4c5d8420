//===- ApplySpec.cpp - Take the plan from a YAML spec ---------------------===//

#include "Candidate.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Codec/Lut.h"
#include "crimp/Dialect/Crimp/IR/RuntimeModel.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "crimp/Spec/Spec.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <map>

namespace crimp {
#define GEN_PASS_DEF_APPLYSPECPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

using llvm::Expected;

template <typename... Args>
static llvm::Error refuse(const char *format, Args &&...args) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Args>(args)...).str());
}

namespace {
/// Finds the tensor that an entry selects.
class TensorIndex {
public:
  explicit TensorIndex(ModuleOp module) {
    for (auto function : module.getOps<func::FuncOp>()) {
      auto &indexed = byIndex.emplace_back();
      for (Value tensor : getTensors(function)) {
        RecordAttr record = getRecord(tensor);
        std::optional<int64_t> index = record.getIndex();
        if (index && !indexed.try_emplace(*index, tensor).second)
          continue;
        if (record.getName())
          byName[record.getName()].emplace_back(byIndex.size() - 1, tensor);
      }
    }
  }

  Expected<Value> find(const SpecEntry &entry) const {
    int64_t subgraph = entry.subgraph.value_or(0);
    if (subgraph < 0 || subgraph >= int64_t(byIndex.size()))
      return refuse("subgraph {0} is out of range: the model has {1}", subgraph,
                    byIndex.size());
    if (entry.tensor)
      return findByIndex(subgraph, *entry.tensor, entry.name);
    std::string name = entry.name.value_or("");
    ArrayRef<Named> matches = findByName(name, entry.subgraph);
    if (matches.empty() && entry.tensorIfUnnamed)
      return findByIndex(subgraph, *entry.tensorIfUnnamed, std::nullopt);
    if (matches.empty())
      return refuse("no tensor is named \"{0}\"", name);
    if (matches.size() > 1)
      return refuse("the name fits both {0} and {1}; give an index",
                    describeTensor(matches[0].second),
                    describeTensor(matches[1].second));
    return matches.front().second;
  }

private:
  /// A tensor, after the index of its subgraph.
  using Named = std::pair<int64_t, Value>;

  Expected<Value> findByIndex(int64_t subgraph, int64_t index,
                              std::optional<StringRef> wanted) const {
    const auto &tensors = byIndex[subgraph];
    auto found = tensors.find(index);
    if (found == tensors.end())
      return refuse("tensor {0} is out of range: subgraph {1} has {2} tensors",
                    index, subgraph, tensors.size());
    StringAttr name = getRecord(found->second).getName();
    if (wanted && (!name || name != *wanted))
      return refuse("{0} is not named \"{1}\"", describeTensor(found->second),
                    *wanted);
    return found->second;
  }

  ArrayRef<Named> findByName(StringRef name,
                             std::optional<int64_t> subgraph) const {
    auto found = byName.find(name);
    if (found == byName.end())
      return {};
    ArrayRef<Named> all = found->second;
    if (!subgraph)
      return all;
    auto [first, last] = std::equal_range(
        all.begin(), all.end(), Named(*subgraph, nullptr), llvm::less_first());
    return {first, last};
  }

  std::vector<std::map<int64_t, Value>> byIndex;
  llvm::StringMap<SmallVector<Named, 1>> byName;
};

struct SpecSelection {
  unsigned line = 0;
  PlanAttr plan;
  EncodedSize size;
};

struct LutChoice {
  bool perChannel;
  LutCode code;
};
} // namespace

/// Takes the tables that the entry states, or else the smaller kind that fits.
static Expected<LutChoice>
chooseLut(const SpecEntry &entry, const TensorView &view, TargetAttr target) {
  using Tables = SpecEntry::Tables;
  if (!llvm::isUInt<8>(entry.indexWidth) ||
      !target.supportsLutWidth(entry.indexWidth))
    return refuse("index_bitwidth {0} is not {1}", entry.indexWidth,
                  target.getByteTables() ? "1, 2, 4 or 8" : "from 1 to 7");
  auto width = unsigned(entry.indexWidth);
  const ElementLayout &layout = view.layout;
  bool hasChannels = layout.channelCount > 1;
  if (entry.tables == Tables::PerChannel && hasChannels &&
      entry.axis != layout.channelAxis)
    return refuse("the runtime takes its channels from the quantized axis, "
                  "which is {0}, not {1}",
                  layout.channelAxis, entry.axis);

  bool perChannel = hasChannels && entry.tables != Tables::PerTensor;
  Expected<LutCode> code =
      LutCode::build(view, perChannel, std::max(width, LutCode::kMaxWidth));
  if (!code || code->getMinWidth() > width) {
    std::string cause =
        code ? llvm::formatv("its {0} distinct values need {1} bits",
                             code->getValueCount(), code->getMinWidth())
             : toString(code.takeError());
    if (entry.tables == Tables::PerChannel && !hasChannels)
      cause += ", and the runtime gives it one table since it is not quantized "
               "per channel";
    return refuse("index_bitwidth {0} is too small: {1}", width, cause);
  }

  if (perChannel && entry.tables == Tables::Unstated) {
    auto single = llvm::expectedToOptional(LutCode::build(view, false));
    if (single && single->getMinWidth() <= width &&
        single->getSize(width).total() <= code->getSize(width).total())
      return LutChoice{false, std::move(*single)};
  }
  return LutChoice{perChannel, std::move(*code)};
}

namespace {
class SpecApplier {
public:
  SpecApplier(ModuleOp module, TargetAttr target, StringRef path)
      : module(module), target(target), path(path), buffers(module),
        tensors(module) {}

  LogicalResult apply(const Spec &spec) {
    for (const SpecEntry &entry : spec.entries)
      nextTable = std::max(nextTable, entry.table.value_or(0) + 1);
    bool allValid = true;
    for (const SpecEntry &entry : spec.entries) {
      if (llvm::Error error = select(entry)) {
        at(emitError(module.getLoc()), entry.line)
            << toString(std::move(error));
        allValid = false;
      }
    }
    if (!allValid)
      return failure();

    auto isSelected = [&](ConstantOp op) { return selections.contains(op); };
    for (const AliasSet &set : collectAliasSets(module, buffers))
      if (checkWorthEncoding(set, isSelected))
        for (ConstantOp constant : set.constants)
          plan(constant, selections.lookup(constant));
    return success();
  }

private:
  InFlightDiagnostic at(InFlightDiagnostic diagnostic, unsigned line) {
    return std::move(diagnostic) << path << ":" << line << ": ";
  }

  llvm::Error select(const SpecEntry &entry) {
    Expected<Value> tensor = tensors.find(entry);
    if (!tensor)
      return tensor.takeError();
    Expected<SpecSelection> selection = judge(entry, *tensor);
    if (!selection)
      return refuse("cannot compress {0}: {1}", describeTensor(*tensor),
                    toString(selection.takeError()));
    auto [earlier, isNew] =
        selections.try_emplace(tensor->getDefiningOp(), *selection);
    if (!isNew && earlier->second.plan != selection->plan)
      return refuse("line {0} gives {1} another method", earlier->second.line,
                    describeTensor(*tensor));
    return llvm::Error::success();
  }

  Expected<SpecSelection> judge(const SpecEntry &entry, Value tensor) {
    auto constant = tensor.getDefiningOp<ConstantOp>();
    if (!constant)
      return refuse("it is not a constant, but an activation or a variable");
    if (auto reason =
            whyNotEncodable(constant, buffers.lookup(constant), target))
      return refuse("{0}", *reason);
    auto codec = Codec(entry.method);
    if (!target.supports(codec))
      return refuse("the codec {0} is not enabled", stringifyCodec(codec));
    Expected<TensorView> view = buffers.getView(constant, codec);
    if (!view)
      return view.takeError();
    Expected<int64_t> slice = getSlice(entry, constant);
    if (!slice)
      return slice.takeError();

    auto make = [&](EncodedSize size, unsigned width, bool perChannel,
                    std::optional<int64_t> table) {
      return SpecSelection{entry.line,
                           PlanAttr::get(module.getContext(), codec, width,
                                         perChannel, table, *slice),
                           size};
    };
    const CodecInfo &info = getCodecInfo(codec);
    if (!info.indexesTables()) {
      if (entry.rootWidth < 0 || entry.rootWidth > info.maxWidth)
        return refuse("root_bitwidth {0} is not from 0 to {1}", entry.rootWidth,
                      info.maxWidth);
      auto width = unsigned(entry.rootWidth);
      Expected<EncodedSize> size = info.measure(*view, {width, false});
      if (!size)
        return size.takeError();
      if (entry.table)
        size->ancillary = 0;
      // The slices of one tensor share a table.
      bool needsTable = info.sharesCodes() && !entry.table && *slice &&
                        !entry.hasTablePerSlice;
      return make(*size, width, false, needsTable ? nextTable++ : entry.table);
    }

    if (entry.tables == SpecEntry::Tables::PerChannel &&
        (entry.axis < 0 || entry.axis >= constant.getType().getRank()))
      return refuse("axis {0} is out of range for rank {1}", entry.axis,
                    constant.getType().getRank());
    Expected<LutChoice> lut = chooseLut(entry, *view, target);
    auto width = unsigned(entry.indexWidth);
    // Each slice has its own table, which may need fewer bits than the whole.
    if (!lut && *slice && entry.tables != SpecEntry::Tables::PerChannel &&
        width == entry.indexWidth && target.supportsLutWidth(width))
      if (auto size = llvm::expectedToOptional(
              measureSlices(*view, {constant.getType().getDimSize(0), *slice},
                            codec, {width, false}))) {
        llvm::consumeError(lut.takeError());
        return make(*size, width, false, std::nullopt);
      }
    if (!lut)
      return lut.takeError();
    if (width > lut->code.getMinWidth())
      at(emitWarning(module.getLoc()), entry.line)
          << "index_bitwidth " << width << " is more than the "
          << lut->code.getMinWidth() << " that " << describeTensor(tensor)
          << " needs";
    return make(lut->code.getSize(width), width, lut->perChannel, std::nullopt);
  }

  Expected<int64_t> getSlice(const SpecEntry &entry, ConstantOp constant) {
    if (entry.sliceChannels == 0)
      return 0;
    if (entry.sliceChannels < 2)
      return refuse("slice_channels {0} is less than 2", entry.sliceChannels);
    if (!runtime)
      runtime = RuntimeModel::create(module);
    int64_t channels =
        constant->hasOneUse()
            ? runtime->getSliceableChannels(*constant->use_begin())
            : 0;
    if (channels == 0)
      return refuse(
          "it is not the weights of a single layer that can be sliced");
    Slicing slicing{channels, std::min(channels, entry.sliceChannels)};
    return slicing.getCount() > 1 ? slicing.slice : 0;
  }

  void plan(ConstantOp constant, const SpecSelection &selection) {
    constant.setPlanAttr(selection.plan);
    size_t plainSize = buffers.lookup(constant).getBytes().size();
    if (selection.size.total() > plainSize)
      at(emitWarning(module.getLoc()), selection.line)
          << describeTensor(constant) << " grows from " << plainSize << " to "
          << selection.size.total() << " bytes";
  }

  ModuleOp module;
  TargetAttr target;
  StringRef path;
  BufferTable buffers;
  TensorIndex tensors;
  /// Null until an entry asks for slices.
  std::unique_ptr<RuntimeModel> runtime;
  DenseMap<Operation *, SpecSelection> selections;
  int64_t nextTable = 0;
};
} // namespace

static LogicalResult applySpec(ModuleOp module, StringRef path) {
  TargetAttr target = requireTarget(module);
  if (!target)
    return failure();
  Expected<Spec> spec = readSpec(path);
  if (!spec)
    return emitError(UnknownLoc::get(module.getContext()))
           << toString(spec.takeError());
  for (const std::string &warning : spec->warnings)
    emitWarning(UnknownLoc::get(module.getContext()), warning);
  return SpecApplier(module, target, path).apply(*spec);
}

/// The text of a pipeline has no escapes, and its parser pairs up quotes and
/// brackets. So a path with any of them is held percent-encoded, after this.
constexpr StringLiteral kEscapedPath = "escaped:";

static std::string escapePath(StringRef path) {
  if (path.find_first_of("'\"()[]{}") == StringRef::npos &&
      path == path.trim() && llvm::json::isUTF8(path) &&
      !path.starts_with(kEscapedPath))
    return path.str();
  std::string text = kEscapedPath.str();
  for (char c : path)
    text += llvm::isAlnum(c) || StringRef("/._-").contains(c)
                ? std::string{c}
                : "%" + llvm::toHex(StringRef(&c, 1));
  return text;
}

static std::string unescapePath(StringRef text) {
  if (!text.consume_front(kEscapedPath))
    return text.str();
  std::string path;
  while (!text.empty()) {
    uint8_t byte = text.front();
    bool isEscape = byte == '%' && text.size() >= 3 &&
                    llvm::tryGetHexFromNibbles(text[1], text[2], byte);
    path += char(byte);
    text = text.drop_front(isEscape ? 3 : 1);
  }
  return path;
}

namespace {
struct ApplySpec : crimp::impl::ApplySpecPassBase<ApplySpec> {
  ApplySpec() = default;
  explicit ApplySpec(const ApplySpecPassOptions &options)
      : Base(ApplySpecPassOptions{escapePath(options.path)}) {}

  void runOnOperation() override {
    if (failed(applySpec(getOperation(), unescapePath(path))))
      signalPassFailure();
  }
};
} // namespace
