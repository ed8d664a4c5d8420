//===- TosaKind.cpp - The commands on files of TOSA IR --------------------===//

#include "Kinds/ModelKind.h"
#include "Kinds/TosaWeights.h"
#include "Summary/Summarize.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Format/CArray/CArray.h"
#include "crimp/Format/Tosa/TosaFile.h"

#include <map>

using namespace mlir;
using namespace crimp;

/// The weights as `compress` would see them, then those that it leaves inline.
static std::vector<TensorRow> listWeights(const Model &model) {
  OwningOpRef<ModuleOp> module = model.getModule().clone();
  if (!hasDecodes(*module)) {
    // What cannot be converted can still be inspected.
    ScopedDiagnosticHandler quiet(module->getContext(), [](Diagnostic &) {});
    if (failed(runPipeline(*module, buildTosaConversion)))
      module = model.getModule().clone();
  }

  std::vector<TensorRow> rows = listTensors(*module);
  for (auto [index, function] :
       llvm::enumerate(module->getOps<func::FuncOp>())) {
    auto subgraph = int64_t(index);
    int64_t next = llvm::count_if(
        rows, [&](const TensorRow &row) { return row.subgraph == subgraph; });
    for (Operation *op : findInlineWeights(function)) {
      TensorRow &row = rows.emplace_back(makeRow(op->getResult(0), subgraph));
      row.index = next++;
      if (StringAttr name = getInlineName(op))
        row.name = name.str();
      row.storedBytes = getInlineElements(op).isSplat()
                            ? row.plainBytes / getInlineElements(op).size()
                            : row.plainBytes;
      row.skipped = whyNotLiftable(op, *module).value_or("it is inline");
    }
  }
  return rows;
}

/// What `elements` take of a file. A parser does not tell, so this is what
/// MLIR's own writers would use.
static int64_t countStoredBytes(ElementsAttr elements, bool isText) {
  if (isa<DenseResourceElementsAttr>(elements))
    return int64_t(getRawBytes(elements).value_or(ArrayRef<uint8_t>()).size()) *
           (isText ? 2 : 1);
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(elements);
  if (!isText)
    return dense ? int64_t(dense.getRawData().size()) : 0;
  std::string text;
  llvm::raw_string_ostream os(text);
  Attribute(elements).print(os, /*elideType=*/true);
  return int64_t(text.size());
}

static std::vector<FilePart> listIRParts(const Model &model) {
  bool isText = model.getFormat().name == "mlir";
  std::map<std::pair<ByteKind, std::string>, int64_t> totals;
  int64_t rest = model.size();
  DenseSet<const void *> counted;
  auto add = [&](const void *holder, ElementsAttr elements, ByteKind kind,
                 std::string label) {
    // Only text repeats what several ops hold, and only if it is inline.
    if (auto resource =
            dyn_cast_if_present<DenseResourceElementsAttr>(elements))
      holder = resource.getRawHandle().getResource();
    else if (!isText)
      holder = elements.getAsOpaquePointer();
    if (!elements || !counted.insert(holder).second)
      return;
    int64_t bytes = std::min(countStoredBytes(elements, isText), rest);
    totals[{kind, std::move(label)}] += bytes;
    rest -= bytes;
  };

  BufferTable buffers(model.getModule());
  auto addBuffer = [&](Value value, ByteKind kind, Value labelled) {
    BufferOp buffer = buffers.lookup(value.getDefiningOp<ConstantOp>());
    add(buffer, buffer.getDataAttr(), kind, getLabel(labelled));
  };
  model.getModule().walk([&](DecodeOp decode) {
    for (OpResult result : decode.getResults()) {
      DecodedTensor tensor = decode.getTensor(result.getResultNumber());
      addBuffer(tensor.stream, ByteKind::Weights, result);
      addBuffer(tensor.ancillary, ByteKind::Tables, result);
    }
  });
  model.getModule().walk([&](Operation *op) {
    if (auto constant = dyn_cast<ConstantOp>(op))
      return addBuffer(constant, ByteKind::Weights, constant);
    ElementsAttr elements = getInlineElements(op);
    if (!elements)
      return;
    if (isTosaParameter(op))
      return add(op, elements, ByteKind::Quantization, "parameters");
    StringAttr name = getInlineName(op);
    add(op, elements, ByteKind::Weights,
        name ? name.str()
             : formatType(cast<RankedTensorType>(elements.getType())));
  });
  totals[{ByteKind::Structure, "IR"}] = rest;

  std::vector<FilePart> parts;
  for (const auto &[key, bytes] : totals)
    if (bytes != 0)
      parts.push_back({key.first, key.second, bytes});
  return parts;
}

namespace {
struct TosaKind : ModelKind {
  Traits getTraits() const override {
    Traits traits;
    traits.title = "TOSA";
    traits.loads = Loads::Tosa;
    traits.convertsWithData = true;
    traits.placesDecodes = false;
    return traits;
  }

  LogicalResult checkOptions(const Model &model, const TargetInfo *,
                             const CompressOptions &options) const override {
    if (options.strip.value_or(tfl::StripLevel::None) != tfl::StripLevel::None)
      return emitError(model.getLoc(),
                       "--strip does not apply to TOSA; nothing is dropped");
    if (options.maxArena.value_or(kUnlimitedArena) < kUnlimitedArena)
      return emitError(model.getLoc(), "--max-arena cannot be checked: TOSA "
                                       "has no arena until it is compiled");
    if (options.maxSlowdown)
      return emitError(model.getLoc(),
                       "--max-slowdown cannot be checked: there is no model of "
                       "compiled code's time");
    return success();
  }

  FailureOr<const Format *> chooseOutputFormat(const Model &model,
                                               StringRef path) const override {
    const Format *format = Format::fromExtension(path);
    if (CArray::forOutput(path) || (format && format->kind != Format::Tosa))
      return emitError(model.getLoc())
             << "TOSA is written as .mlir or .mlirbc, not as " << path;
    return format ? format : &model.getFormat();
  }

  void buildPlanning(OpPassManager &pm,
                     const PipelineOptions &options) const override {
    buildTosaPlanning(pm, {options.target.codecs, options.spec},
                      options.target.preset);
  }
  void buildEncoding(OpPassManager &pm,
                     const PipelineOptions &) const override {
    buildTosaEncoding(pm);
  }
  void buildDecompression(OpPassManager &pm) const override {
    buildTosaDecompression(pm);
  }
  void buildPacking(OpPassManager &pm,
                    const et::SetLayoutPassOptions &) const override {
    buildTosaCompression(pm, {{"none"}, ""});
  }
  LogicalResult checkLayout(const Model &model,
                            const et::SetLayoutPassOptions &layout,
                            bool toData) const override {
    if (layout.constantAlignment || layout.delegateAlignment ||
        layout.extractDelegates || (layout.segmentAlignment && !toData))
      return emitError(model.getLoc(),
                       "of the layout flags, TOSA takes only "
                       "--segment-alignment, and only for a data file");
    return success();
  }
  void buildComparableForm(OpPassManager &pm) const override {
    buildTosaConversion(pm);
  }
  llvm::Error checkEquivalent(ModuleOp a, ModuleOp b) const override {
    return checkTosaEquivalent(a, b);
  }

  FailureOr<DataFile> getData(ModuleOp module, bool withLists) const override {
    return getTosaWeights(module, withLists);
  }
  OwningOpRef<ModuleOp> fromData(Location loc,
                                 const DataFile &data) const override {
    return convertDataToTosa(*createDataModule(loc, data));
  }

  void summarize(const Model &model, const Setting &,
                 ModelSummary &summary) const override {
    summary.slowdown.reset();
    summary.parts = listIRParts(model);
    summary.tensors = listWeights(model);
  }

  /// A plan has no rows for what stays inline.
  void amendRows(std::vector<TensorRow> &rows,
                 const ModelSummary &output) const override {
    llvm::copy_if(output.tensors, std::back_inserter(rows),
                  [](const TensorRow &row) { return !row.skipped.empty(); });
  }
};
} // namespace

const ModelKind &crimp::getTosaKind() {
  static const TosaKind kind;
  return kind;
}
