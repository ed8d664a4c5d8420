//===- TosaWeights.cpp - The weights of a TOSA model, by name -------------===//

#include "Kinds/TosaWeights.h"

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace crimp;

SmallVector<Operation *> crimp::findInlineWeights(Operation *root) {
  SmallVector<Operation *> weights;
  root->walk([&](Operation *op) {
    ElementsAttr elements = getInlineElements(op);
    if (elements && elements.size() > 1 && !isTosaParameter(op))
      weights.push_back(op);
  });
  return weights;
}

bool crimp::isTosaModule(ModuleOp module) {
  return !module.getOps<func::FuncOp>().empty() && !et::getProgram(module) &&
         !tfl::getModel(module);
}

namespace {
class Collector {
public:
  explicit Collector(ModuleOp module) : buffers(module) {}

  FailureOr<DataFunction> collect(func::FuncOp function);
  bool has(Operation *op) const { return collected.contains(op); }

  DataFile data;

private:
  std::optional<ArrayRef<uint8_t>> getBytes(Operation *op) const;
  std::string addUnderFreeKey(DataEntry entry);

  BufferTable buffers;
  llvm::StringMap<size_t> places;
  DenseSet<Operation *> collected;
};
} // namespace

/// Nothing if `op` has no plain elements in this file.
std::optional<ArrayRef<uint8_t>> Collector::getBytes(Operation *op) const {
  if (auto constant = dyn_cast<ConstantOp>(op)) {
    BufferOp buffer = buffers.lookup(constant);
    if (buffer.getKey() || constant.getOpaque())
      return std::nullopt;
    return buffer.getBytes();
  }
  ElementsAttr elements = getInlineElements(op);
  if (!isa<DenseElementsAttr>(elements) ||
      !elements.getElementType().isInteger(1))
    return getRawBytes(elements);
  auto bytes = llvm::to_vector_of<int8_t>(elements.getValues<bool>());
  return getRawBytes(DenseElementsAttr::get(
      elements.getShapedType().clone(IntegerType::get(op->getContext(), 8)),
      ArrayRef(bytes)));
}

/// Names come from locations, which several constants may share.
std::string Collector::addUnderFreeKey(DataEntry entry) {
  std::string stem = entry.key;
  for (unsigned suffix = 1;; ++suffix) {
    auto [place, isNew] = places.try_emplace(entry.key, data.entries.size());
    if (isNew)
      return data.entries.emplace_back(std::move(entry)).key;
    const DataEntry &holder = data.entries[place->second];
    if (holder.layout == entry.layout && holder.bytes == entry.bytes)
      return holder.key;
    entry.key = stem + "." + std::to_string(suffix);
  }
}

/// A named constant that is returned is data, even if it is too small to lift.
static bool isWeight(Operation *op, Operation *reader) {
  return isa<ConstantOp>(op) || (isa<func::ReturnOp>(reader) &&
                                 getInlineElements(op) && getInlineName(op));
}

FailureOr<DataFunction> Collector::collect(func::FuncOp function) {
  llvm::SetVector<Operation *> weights;
  function.walk([&](Operation *reader) {
    for (Value operand : reader->getOperands())
      if (Operation *op = operand.getDefiningOp(); op && isWeight(op, reader))
        weights.insert(op);
  });

  DataFunction list{function.getName().str(), {}};
  for (Operation *op : weights) {
    Value weight = op->getResult(0);
    auto type = dyn_cast<RankedTensorType>(weight.getType());
    DictionaryAttr layout = type ? makeLayout(type) : nullptr;
    std::optional<ArrayRef<uint8_t>> bytes =
        layout ? getBytes(op) : std::nullopt;
    if (!bytes)
      return emitError(op->getLoc())
             << "a data file cannot hold " << describeTensor(weight) << " of "
             << weight.getType();
    RecordAttr record = getRecord(weight);
    StringAttr name =
        isa<ConstantOp>(op) ? record.getName() : getInlineName(op);
    std::string key =
        name ? name.str()
             : list.name + "." + std::to_string(record.getIndex().value_or(0));
    list.keys.push_back(addUnderFreeKey({key, *bytes, 1, layout}));
    collected.insert(op);
  }
  return list;
}

FailureOr<DataFile> crimp::getTosaWeights(ModuleOp model, bool withLists) {
  OwningOpRef<ModuleOp> module = model.clone();
  if (failed(runPipeline(*module, [](OpPassManager &pm) {
        pm.addPass(createFoldDecodesPass());
        pm.addPass(createTosaStorageTypesPass());
        pm.addPass(createConvertTosaToCrimpPass());
        pm.addPass(createTosaNumberWeightsPass());
      })))
    return failure();

  Collector collector(*module);
  std::vector<DataFunction> functions;
  for (auto function : module->getOps<func::FuncOp>()) {
    FailureOr<DataFunction> list = collector.collect(function);
    if (failed(list))
      return failure();
    functions.push_back(std::move(*list));
  }
  for (Operation *op : findInlineWeights(*module))
    if (!collector.has(op))
      emitWarning(op->getLoc())
          << "a constant of " << op->getResult(0).getType()
          << " is left out: " << whyNotLiftable(op, *module).value_or("");
  if (withLists)
    collector.data.functions = std::move(functions);
  return std::move(collector.data);
}
