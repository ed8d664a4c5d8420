//===- CompiledLibrary.cpp - The code and weights of one module -----------===//

#include "Compile/CompiledLibrary.h"

#include "Summary/Summarize.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace crimp;

static std::string makeUnique(const Twine &stem,
                              llvm::StringMap<unsigned> &uses) {
  std::string name = stem.str();
  while (unsigned earlier = uses[name]++)
    name += "." + std::to_string(earlier);
  return name;
}

/// The name that some front end has given to an argument or a result.
static StringAttr findPortName(DictionaryAttr attributes) {
  if (!attributes)
    return nullptr;
  if (auto record = attributes.getAs<RecordAttr>(kRecordAttr))
    return record.getName();
  if (auto path = attributes.getAs<ArrayAttr>("tf_saved_model.index_path");
      path && path.size() == 1)
    return dyn_cast<StringAttr>(path[0]);
  return attributes.getAs<StringAttr>("ml_program.identifier");
}

/// `side` is "inputs" or "outputs", as TensorFlow's converters list them.
static std::vector<std::string> getPortNames(func::FuncOp function,
                                             ArrayAttr attributes,
                                             unsigned count, StringRef side,
                                             StringRef stem) {
  SmallVector<StringRef> listed;
  if (auto entry = function->getAttrOfType<DictionaryAttr>("tf.entry_function"))
    if (auto list = entry.getAs<StringAttr>(side))
      list.getValue().split(listed, ',');

  llvm::StringMap<unsigned> uses;
  std::vector<std::string> names;
  for (unsigned i = 0; i < count; ++i) {
    StringRef name = listed.size() == count ? listed[i] : "";
    if (StringAttr own = attributes
                             ? findPortName(cast<DictionaryAttr>(attributes[i]))
                             : nullptr)
      name = own;
    // It becomes a C string, and a pipeline has it in JSON.
    bool isUsable =
        !name.empty() && !name.contains('\0') && llvm::json::isUTF8(name);
    names.push_back(makeUnique(
        isUsable ? name.str() : stem.str() + std::to_string(i), uses));
  }
  return names;
}

std::vector<std::string> crimp::getInputNames(func::FuncOp function) {
  return getPortNames(function, function.getArgAttrsAttr(),
                      function.getNumArguments(), "inputs", "arg");
}

std::vector<std::string> crimp::getOutputNames(func::FuncOp function) {
  return getPortNames(function, function.getResAttrsAttr(),
                      function.getNumResults(), "outputs", "result");
}

/// Also renames `function`, which may be called `main` or `memcpy`.
static LibraryDescription::Function describeInterface(func::FuncOp function) {
  LibraryDescription::Function result;
  result.name = function.getName();
  result.symbol = "model." + result.name;
  function.setName(result.symbol);
  for (auto [name, type] :
       llvm::zip_equal(getInputNames(function), function.getArgumentTypes()))
    result.inputs.push_back({name, cast<RankedTensorType>(type)});
  for (auto [name, type] :
       llvm::zip_equal(getOutputNames(function), function.getResultTypes()))
    result.outputs.push_back({name, cast<RankedTensorType>(type)});
  return result;
}

/// Reads what lowering has noted on each function.
static void collectWeights(ModuleOp module, CompiledLibrary &library) {
  BufferTable buffers(module);
  SymbolTable symbols(module);
  Weights &weights = library.weights;
  DenseMap<Attribute, uint32_t> indices;
  llvm::StringMap<unsigned> names;
  for (LibraryDescription::Function &function : library.description.functions) {
    Operation *op = symbols.lookup(function.symbol);
    Weights::Function &needs =
        weights.functions.emplace_back(Weights::Function{function.name, {}});
    for (auto entry : op->getAttrOfType<ArrayAttr>(kConstantsAttr)
                          .getAsRange<DictionaryAttr>()) {
      auto [place, isNew] = indices.try_emplace(entry, indices.size());
      needs.constants.push_back(place->second);
      if (!isNew)
        continue;
      FetchedConstant constant = FetchedConstant::fromAttribute(entry);
      bool isNamed = constant.name && !constant.name.empty();
      weights.constants.push_back(
          {makeUnique(isNamed ? constant.name.str()
                              : "c" + std::to_string(place->second),
                      names),
           constant.type, buffers.lookup(constant.data).getBytes(),
           constant.ancillary ? buffers.lookup(constant.ancillary).getBytes()
                              : ArrayRef<uint8_t>()});
    }
    function.arenaBytes =
        op->getAttrOfType<IntegerAttr>(kArenaBytesAttr).getInt();
    function.constantCount = needs.constants.size();
    function.fingerprint = weights.getFingerprint(needs);
  }
}

static LogicalResult checkAddressable(const CompiledLibrary &library,
                                      unsigned pointerBits, Location loc) {
  auto largest = int64_t(library.weightsFile.size());
  for (const LibraryDescription::Function &function :
       library.description.functions) {
    largest = std::max(largest, function.arenaBytes);
    for (const auto &port : llvm::concat<const LibraryDescription::Port>(
             function.inputs, function.outputs))
      largest = std::max(largest, getByteSize(port.type).value_or(INT64_MAX));
  }
  if (largest < llvm::maxIntN(pointerBits))
    return success();
  return emitError(loc) << "it needs a block of " << largest
                        << " bytes, which is too large for " << pointerBits
                        << "-bit addresses";
}

static LogicalResult run(ModuleOp module,
                         function_ref<void(OpPassManager &)> build) {
  PassManager pm(module->getName());
  build(pm);
  return pm.run(module);
}

FailureOr<CompiledLibrary>
CompiledLibrary::build(ModuleOp module, const CodeGenerator &generator,
                       StringRef name, bool linkWeights) {
  CompiledLibrary library;
  library.description.name = name;
  for (auto function : module.getOps<func::FuncOp>())
    library.description.functions.push_back(describeInterface(function));
  if (failed(run(module, [&](OpPassManager &pm) {
        buildLoweringToArenaFor(pm, generator.getVectors());
      })))
    return failure();

  collectWeights(module, library);
  FailureOr<Image> weightsFile =
      exportWeights(library.weights, module.getLoc());
  if (failed(weightsFile))
    return failure();
  library.weightsFile = std::move(*weightsFile);
  unsigned pointerBits = generator.getPointerBits();
  if (failed(checkAddressable(library, pointerBits, module.getLoc())) ||
      failed(run(module, [&](OpPassManager &pm) {
        buildLoweringToLLVM(pm, pointerBits);
      })))
    return failure();

  if (linkWeights)
    library.description.weights = library.weightsFile.flatten();
  FailureOr<std::string> code = generator.emit(module, library.description);
  if (failed(code))
    return failure();
  library.code = std::move(*code);
  return library;
}

void CompiledLibrary::addTo(CompileSummary &summary) const {
  auto describe = [](ArrayRef<LibraryDescription::Port> ports) {
    std::vector<CompileSummary::Port> rows;
    for (const LibraryDescription::Port &port : ports)
      rows.push_back({port.name, formatType(port.type)});
    return rows;
  };
  for (const LibraryDescription::Function &function : description.functions)
    summary.functions.push_back({function.name, describe(function.inputs),
                                 describe(function.outputs),
                                 function.arenaBytes});
  for (const Weights::Constant &constant : weights.constants) {
    TensorRow &row = summary.tensors.emplace_back();
    row.index = int64_t(summary.tensors.size()) - 1;
    row.name = constant.name;
    row.type = formatType(constant.type);
    if (!constant.ancillary.empty())
      row.codec = stringifyCodec(Codec(constant.ancillary.front()));
    row.plainBytes = getByteSize(constant.type).value_or(0);
    row.storedBytes = int64_t(constant.data.size());
  }
  summary.weightsBytes += int64_t(weightsFile.size());
}
