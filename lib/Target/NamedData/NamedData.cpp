//===- NamedData.cpp - Between data files and modules ---------------------===//

#include "crimp/Target/NamedData/NamedData.h"

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <numeric>

using namespace mlir;
using namespace crimp;

constexpr llvm::StringLiteral kNotesAttr = "et.notes";

DataFile crimp::getNamedData(ModuleOp module) {
  BufferTable buffers(module);
  DataFile data{{},
                getSegmentAlignment(module),
                module->getAttrOfType<DictionaryAttr>(kNotesAttr)};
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
  addNamedData(module, data.entries);
  return module;
}

static llvm::Error checkEntries(const DataFile &data) {
  llvm::StringSet<> keys;
  for (const DataEntry &entry : data.entries) {
    if (!keys.insert(entry.key).second)
      return llvm::createStringError("the key \"" + entry.key +
                                     "\" occurs twice");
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
  return createDataModule(loc, *data);
}

FailureOr<Image> crimp::exportData(const DataSerializer &serializer,
                                   ModuleOp module) {
  for (Operation &op : module.getOps())
    if (!isa<BufferOp, NamedDataOp>(op))
      return emitError(module.getLoc())
             << "a data file cannot hold " << op.getName();
  DataFile data = getNamedData(module);
  if (llvm::Error error = checkEntries(data))
    return emitError(module.getLoc(), toString(std::move(error)));
  llvm::Expected<Image> image = serializer.write(data, module.getLoc());
  if (!image)
    return emitError(module.getLoc(), toString(image.takeError()));
  return std::move(*image);
}
