//===- DataToTosa.cpp - A data file as functions that return constants ----===//

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Driver/Formats.h"
#include "crimp/Driver/Internal/PassRunner.h"
#include "crimp/Driver/Internal/Passes.h"
#include "crimp/Format/Weights/Convert.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringSet.h"

namespace crimp {
#define GEN_PASS_DEF_DATATOTOSAPASS
#include "crimp/Driver/Internal/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;
using llvm::createStringError;

static llvm::Expected<DenseElementsAttr> getElements(const DataEntry &entry,
                                                     MLIRContext *context) {
  llvm::Expected<RankedTensorType> type = getDenseType(entry, context);
  if (!type)
    return type.takeError();
  if (entry.key.empty())
    return createStringError("a key is empty, and so cannot name a constant");
  if (entry.bytes.empty())
    return createStringError("the key \"" + entry.key +
                             "\" has no elements, which TOSA does not allow");
  if (type->getElementType().isInteger(1) &&
      *llvm::max_element(entry.bytes) > 1)
    return createStringError("the key \"" + entry.key +
                             "\" has a bool that is neither 0 nor 1");
  return makeDense(*type, entry.bytes);
}

/// The functions of `data`, and one for the keys that those leave out.
static std::vector<DataFunction> listEveryKey(const DataFile &data) {
  std::vector<DataFunction> functions = data.getFunctions();
  llvm::StringSet<> names;
  llvm::StringSet<> listed;
  for (const DataFunction &function : functions) {
    names.insert(function.name);
    listed.insert_range(function.keys);
  }
  DataFunction rest{"constants", {}};
  while (names.contains(rest.name))
    rest.name += "_";
  for (const DataEntry &entry : data.entries)
    if (!listed.contains(entry.key))
      rest.keys.push_back(entry.key);
  if (functions.empty() || !rest.keys.empty())
    functions.push_back(std::move(rest));
  return functions;
}

static llvm::Error addFunctions(ModuleOp module, const DataFile &data) {
  OpBuilder b(module.getContext());
  llvm::StringMap<DenseElementsAttr> values;
  for (const DataEntry &entry : data.entries)
    if (llvm::Error error =
            getElements(entry, b.getContext()).moveInto(values[entry.key]))
      return error;

  Location loc = b.getUnknownLoc();
  for (const DataFunction &list : listEveryKey(data)) {
    b.setInsertionPointToEnd(module.getBody());
    auto function =
        func::FuncOp::create(b, loc, list.name, b.getFunctionType({}, {}));
    b.setInsertionPointToEnd(function.addEntryBlock());
    SmallVector<Value> results;
    for (const std::string &key : list.keys)
      results.push_back(createInlineConstant(
                            b, NameLoc::get(b.getStringAttr(key)), values[key])
                            ->getResult(0));
    func::ReturnOp::create(b, loc, results);
    function.setType(b.getFunctionType({}, ValueRange(results).getTypes()));
  }
  return llvm::Error::success();
}

namespace {
struct DataToTosa : crimp::impl::DataToTosaPassBase<DataToTosa> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<func::FuncDialect>();
    registerTosaDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<DataFile> data = getCheckedData(module);
    if (failed(data))
      return signalPassFailure();
    if (data->notes && !data->notes.empty())
      emitWarning(module.getLoc(),
                  "TOSA has no place for __metadata__, which is left out");
    OwningOpRef<ModuleOp> result =
        ModuleOp::create(UnknownLoc::get(&getContext()));
    llvm::Expected<DataFile> plain = decodeWeights(*data, &getContext());
    if (llvm::Error error =
            plain ? addFunctions(*result, *plain) : plain.takeError()) {
      emitError(module.getLoc(), toString(std::move(error)));
      return signalPassFailure();
    }
    module.getBodyRegion().takeBody(result->getBodyRegion());
    module->setAttrs(result.get()->getAttrDictionary());
    module->setLoc(result->getLoc());
  }
};
} // namespace

OwningOpRef<ModuleOp> crimp::convertDataToTosa(ModuleOp module) {
  OwningOpRef<ModuleOp> copy = module.clone();
  auto build = [](OpPassManager &pm) { pm.addPass(createDataToTosaPass()); };
  return succeeded(runPipeline(*copy, build)) ? std::move(copy) : nullptr;
}
