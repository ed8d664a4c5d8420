//===- NamedData.cpp - Between data files and modules ---------------------===//

#include "crimp/Format/NamedData/NamedData.h"

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Host/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <numeric>

using namespace mlir;
using namespace crimp;

constexpr llvm::StringLiteral kNotesAttr = "et.notes";
constexpr llvm::StringLiteral kFunctionsAttr = "et.functions";

/// Nothing if the attribute is absent or malformed.
static std::optional<std::vector<DataFunction>> getFunctions(ModuleOp module) {
  auto list = module->getAttrOfType<ArrayAttr>(kFunctionsAttr);
  if (!list)
    return std::nullopt;
  std::vector<DataFunction> functions;
  for (Fields fields : list) {
    auto keys = fields.get<ArrayAttr>("keys");
    if (!fields.get<StringAttr>("name") || !keys ||
        !llvm::all_of(keys, llvm::IsaPred<StringAttr>))
      return std::nullopt;
    DataFunction &function = functions.emplace_back();
    function.name = fields.getString("name");
    for (StringRef key : keys.getAsValueRange<StringAttr>())
      function.keys.push_back(key.str());
  }
  return functions;
}

static void setFunctions(ModuleOp module, ArrayRef<DataFunction> functions) {
  Builder b(module);
  SmallVector<Attribute> list;
  for (const DataFunction &function : functions)
    list.push_back(
        Fields()
            .set("name", b.getStringAttr(function.name))
            .set("keys", b.getStrArrayAttr(
                             llvm::to_vector_of<StringRef>(function.keys)))
            .getAttr(b.getContext()));
  module->setAttr(kFunctionsAttr, b.getArrayAttr(list));
}

DataFile crimp::getNamedData(ModuleOp module) {
  BufferTable buffers(module);
  DataFile data{{},
                getSegmentAlignment(module),
                module->getAttrOfType<DictionaryAttr>(kNotesAttr),
                getFunctions(module)};
  for (NamedDataOp op : module.getOps<NamedDataOp>()) {
    BufferOp buffer = buffers.lookup(op.getBufferAttr());
    // An alignment too large to meet is refused when the file is laid out.
    uint64_t alignment =
        std::lcm(std::min<uint64_t>(op.getAlignment(), UINT32_MAX),
                 std::min<uint64_t>(buffer.getAlignment(), uint64_t{1} << 31));
    data.entries.push_back(
        {op.getKey().str(), buffer.getBytes(), alignment, op.getLayoutAttr()});
  }
  return data;
}

void crimp::addNamedData(ModuleOp module, ArrayRef<DataEntry> entries) {
  BufferTable buffers(module);
  DenseMap<std::pair<const uint8_t *, size_t>, BufferOp> bufferAt;
  OpBuilder builder = OpBuilder::atBlockEnd(module.getBody());
  for (const DataEntry &entry : entries) {
    BufferOp &buffer = bufferAt[{entry.bytes.data(), entry.bytes.size()}];
    if (!buffer)
      buffer =
          buffers.refer(module.getLoc(), "data", entry.bytes, /*alignment=*/1);
    NamedDataOp::create(builder, module.getLoc(), entry.key,
                        buffer.getSymName(), entry.alignment, entry.layout);
  }
}

OwningOpRef<ModuleOp> crimp::createDataModule(Location loc,
                                              const DataFile &data) {
  loc.getContext()->loadDialect<et::ExecuTorchDialect>();
  ModuleOp module = ModuleOp::create(loc);
  setSegmentAlignment(module, data.segmentAlignment);
  if (data.notes)
    module->setAttr(kNotesAttr, data.notes);
  if (data.functions)
    setFunctions(module, *data.functions);
  addNamedData(module, data.entries);
  return module;
}

static llvm::Error checkFunctions(const DataFile &data,
                                  const llvm::StringSet<> &keys) {
  llvm::StringSet<> names;
  for (const DataFunction &function : data.getFunctions()) {
    if (!names.insert(function.name).second)
      return llvm::createStringError("the function \"" + function.name +
                                     "\" occurs twice");
    for (const std::string &key : function.keys)
      if (!keys.contains(key))
        return llvm::createStringError(Twine("the function \"") +
                                       function.name + "\" needs the key \"" +
                                       key + "\", which is missing");
  }
  return llvm::Error::success();
}

static llvm::Error checkEntries(const DataFile &data) {
  llvm::StringSet<> keys;
  for (const DataEntry &entry : data.entries) {
    if (!keys.insert(entry.key).second)
      return llvm::createStringError("the key \"" + entry.key +
                                     "\" occurs twice");
    if (llvm::Error error =
            checkRank(Fields(entry.layout).getVector<int32_t>("sizes").size()))
      return llvm::createStringError("the key \"" + entry.key + "\" " +
                                     toString(std::move(error)));
    RankedTensorType type =
        entry.layout
            ? et::getTensorType(entry.layout.getContext(), entry.layout)
            : nullptr;
    if (int64_t needed = type ? getByteSize(type).value_or(0) : 0;
        needed > int64_t(entry.bytes.size()))
      return llvm::createStringError("the key \"" + entry.key + "\" needs " +
                                     Twine(needed) + " bytes, but has " +
                                     Twine(entry.bytes.size()));
  }
  return checkFunctions(data, keys);
}

llvm::Error crimp::checkCopies(const DataFile &data) {
  DenseSet<const uint8_t *> counted;
  uint64_t storedBytes = 0;
  for (const DataEntry &entry : data.entries)
    if (!entry.bytes.empty() && counted.insert(entry.bytes.data()).second)
      storedBytes += entry.bytes.size();
  Allowance allowance(storedBytes);
  for (const DataEntry &entry : data.entries)
    if (!allowance.spend(entry.bytes.size()))
      return allowance.refuse("with the key \"" + entry.key +
                              "\", copies of what keys share would come to");
  return llvm::Error::success();
}

OwningOpRef<ModuleOp> crimp::importData(const DataSerializer &serializer,
                                        llvm::MemoryBufferRef file,
                                        MLIRContext *context,
                                        std::vector<Extent> *extents) {
  Location loc = FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0);
  std::vector<Extent> unwanted;
  llvm::Expected<DataFile> data =
      serializer.read(llvm::arrayRefFromStringRef(file.getBuffer()), context,
                      extents ? *extents : unwanted);
  if (llvm::Error error = data ? checkEntries(*data) : data.takeError()) {
    emitError(loc, toString(std::move(error)));
    return nullptr;
  }
  for (const Extent &extent : extents ? *extents : unwanted)
    if (extent.table == kTrailingBytes)
      emitWarning(loc) << extent.size
                       << " bytes follow its last tensor; only compress keeps "
                          "them, and pack leaves them out";
  return createDataModule(loc, *data);
}

FailureOr<DataFile> crimp::getCheckedData(ModuleOp module) {
  for (Operation &op : module.getOps())
    if (!isa<BufferOp, NamedDataOp>(op))
      return emitError(module.getLoc())
             << "a data file cannot hold " << op.getName();
  DataFile data = getNamedData(module);
  if (llvm::Error error = checkEntries(data))
    return emitError(module.getLoc(), toString(std::move(error)));
  if (module->hasAttr(kFunctionsAttr) && !data.functions)
    return emitError(module.getLoc())
           << kFunctionsAttr << " must give each function a name and keys";
  return data;
}
