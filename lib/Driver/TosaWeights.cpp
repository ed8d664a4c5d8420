//===- TosaWeights.cpp - The weights of a TOSA model, by name -------------===//

#include "TosaWeights.h"

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"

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

/// Null if data files have no code for the element type.
static DictionaryAttr getLayout(RankedTensorType type) {
  constexpr int64_t scalarTypeCount = 30;
  MLIRContext *context = type.getContext();
  for (int64_t code : llvm::seq(scalarTypeCount))
    if (et::getElementType(context, code) == type.getElementType())
      return Fields()
          .setInt(context, "scalar_type", code)
          .setVector<int32_t>(context, "sizes",
                              llvm::to_vector_of<int32_t>(type.getShape()))
          .setVector<int8_t>(
              context, "dim_order",
              llvm::to_vector_of<int8_t>(llvm::seq(type.getRank())))
          .getAttr(context);
  return nullptr;
}

/// Names come from locations, which several constants may share.
static void addUnderFreeKey(DataFile &data, llvm::StringMap<size_t> &places,
                            DataEntry entry) {
  std::string stem = entry.key;
  for (unsigned suffix = 1;; ++suffix) {
    auto [place, isNew] = places.try_emplace(entry.key, data.entries.size());
    if (isNew)
      return data.entries.push_back(std::move(entry));
    const DataEntry &holder = data.entries[place->second];
    if (holder.layout == entry.layout && holder.bytes == entry.bytes)
      return;
    entry.key = stem + "." + std::to_string(suffix);
  }
}

FailureOr<DataFile> crimp::getTosaWeights(const Model &model) {
  OwningOpRef<ModuleOp> module = model.getModule().clone();
  if (failed(runPipeline(*module, [](OpPassManager &pm) {
        pm.addPass(createFoldDecodesPass());
        pm.addPass(createTosaStorageTypesPass());
        pm.addPass(createConvertTosaToCrimpPass());
        pm.addPass(createTosaNumberWeightsPass());
      })))
    return failure();
  for (Operation *op : findInlineWeights(*module))
    emitWarning(op->getLoc())
        << "a constant of " << op->getResult(0).getType()
        << " is left out: " << whyNotLiftable(op, *module).value_or("");

  BufferTable buffers(*module);
  DataFile data;
  llvm::StringMap<size_t> places;
  WalkResult result = module->walk([&](ConstantOp constant) -> WalkResult {
    BufferOp buffer = buffers.lookup(constant);
    DictionaryAttr layout = getLayout(constant.getType());
    if (!layout || buffer.getKey() || constant.getOpaque())
      return emitError(constant.getLoc())
             << "a data file cannot hold " << describeTensor(constant) << " of "
             << constant.getType();
    RecordAttr record = getRecord(constant);
    std::string key =
        record.getName()
            ? record.getName().str()
            : (constant->getParentOfType<func::FuncOp>().getName() + "." +
               Twine(record.getIndex().value_or(0)))
                  .str();
    addUnderFreeKey(data, places, {key, buffer.getBytes(), 1, layout});
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  return data;
}
