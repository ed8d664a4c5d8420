//===- Import.cpp - From a .tflite file to a module -----------------------===//

#include "AppendedZip.h"
#include "ImportSubgraph.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Expansion.h"
#include "crimp/Format/TFLite/TFLiteFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;
using llvm::Error;
using llvm::Expected;

namespace {
class ModelImporter {
public:
  ModelImporter(ModuleOp module, ArrayRef<uint8_t> file)
      : builder(module.getBodyRegion()), context(module.getContext()),
        module(module), file(file), allowance(file.size()),
        shared{module.getLoc(), {}, {}, {}, nullptr} {}

  Error run(std::vector<Extent> *extents);

private:
  Expected<ElementsAttr> readOutside(uint64_t offset, uint64_t size);
  Error importBuffers();
  Expected<BufferOp> getBuffer(int64_t index, const Twine &user);
  Error importMetadata();
  Error importOfflinePlan(BufferOp buffer);
  Error importTrailer(ModelOp op);

  OpBuilder builder;
  MLIRContext *context;
  ModuleOp module;
  ArrayRef<uint8_t> file;
  Allowance allowance;
  Fields model;
  ImportContext shared;
  size_t tensorCount = 0;
  std::vector<int32_t> offlineOffsets;
  bool hasOfflinePlan = false;
  /// The end of all that the model refers to.
  uint64_t end = 0;
};
} // namespace

Expected<ElementsAttr> ModelImporter::readOutside(uint64_t offset,
                                                  uint64_t size) {
  if (offset > file.size() || size > file.size() - offset)
    return makeError("the file is truncated: {0} bytes at offset {1} lie past "
                     "its end",
                     size, offset);
  if (!allowance.spend(size))
    return allowance.refuse(
        "the data after its FlatBuffer overlaps, and would come to");
  end = std::max(end, offset + size);
  return referToBytes(context, "at" + Twine(offset), file.slice(offset, size));
}

Error ModelImporter::importBuffers() {
  ElementsAttr empty = referToBytes(context, "empty", {});
  for (Fields fields : model.getTables("buffers")) {
    size_t index = shared.buffers.size();
    auto data = fields.get<ElementsAttr>("data");
    bool isInline = data && !data.empty();
    // An offset of 1 is a converter's placeholder.
    bool isOutside = uint64_t(fields.getInt("offset")) > 1;
    if (isInline && isOutside)
      return makeError(
          "buffer {0} has data both inside and after the FlatBuffer", index);
    if (isOutside) {
      Expected<ElementsAttr> outside =
          readOutside(fields.getInt("offset"), fields.getInt("size"));
      if (!outside)
        return outside.takeError();
      data = *outside;
      fields.erase("offset", "size");
    } else if (!isInline) {
      data = empty;
    }
    if (isInline)
      fields.erase("data");
    else if (fields.has("data"))
      fields.set("data", builder.getDenseI8ArrayAttr({}));
    if (index == 0 && !data.empty())
      return makeError("buffer 0 has data, which some runtimes read and others "
                       "do not; it must be empty");

    auto buffer =
        BufferOp::create(builder, shared.loc, "b" + std::to_string(index),
                         /*alignment=*/16, data);
    setFields(buffer, fields);
    if (isOutside)
      buffer->setAttr(kOutsideAttr, builder.getUnitAttr());
    shared.buffers.push_back(buffer);
  }
  return Error::success();
}

Expected<BufferOp> ModelImporter::getBuffer(int64_t index, const Twine &user) {
  if (size_t(index) >= shared.buffers.size())
    return makeError("{0} uses buffer {1}, but there are {2}", user, index,
                     shared.buffers.size());
  return shared.buffers[index];
}

Error ModelImporter::importOfflinePlan(BufferOp buffer) {
  if (std::exchange(hasOfflinePlan, true))
    return makeError("there are two {0} entries", kOfflinePlan);

  // A version, a subgraph and a count, then an offset for each tensor.
  ArrayRef<uint8_t> bytes = buffer.getBytes();
  auto word = [&](size_t i) {
    return llvm::support::endian::read32le(&bytes[4 * i]);
  };
  if (bytes.size() < 4 * (3 + tensorCount) || word(2) != tensorCount)
    return makeError("{0} does not list the model's {1} tensors", kOfflinePlan,
                     tensorCount);
  for (size_t i = 0; i < tensorCount; ++i)
    offlineOffsets.push_back(int32_t(word(3 + i)));
  shared.offlineOffsets = offlineOffsets;
  // The exporter rewrites it.
  buffer.setIsMutable(true);
  return Error::success();
}

Error ModelImporter::importMetadata() {
  SmallVector<Attribute> entries;
  for (Fields entry : model.getTables("metadata")) {
    StringRef name = entry.getString("name");
    if (name == "COMPRESSION_METADATA")
      return makeError("the model uses COMPRESSION_METADATA, TFLM's older form "
                       "of compression; start from the uncompressed model");
    Expected<BufferOp> buffer =
        getBuffer(entry.getInt("buffer"), "the metadata \"" + name + "\"");
    if (!buffer)
      return buffer.takeError();
    if (name == kOfflinePlan)
      if (Error error = importOfflinePlan(*buffer))
        return error;
    entries.push_back(
        entry.set("buffer", FlatSymbolRefAttr::get(*buffer)).getAttr(context));
  }
  if (!entries.empty())
    model.set("metadata", builder.getArrayAttr(entries));

  SmallVector<Attribute> symbols;
  for (int32_t index : model.getVector<int32_t>("metadata_buffer")) {
    Expected<BufferOp> buffer = getBuffer(index, "metadata_buffer");
    if (!buffer)
      return buffer.takeError();
    symbols.push_back(FlatSymbolRefAttr::get(*buffer));
  }
  if (!symbols.empty())
    model.set("metadata_buffer", builder.getArrayAttr(symbols));
  return Error::success();
}

Error ModelImporter::importTrailer(ModelOp op) {
  ArrayRef<uint8_t> trailer = file.drop_front(end);
  Expected<std::optional<ZipPlace>> zip = findZip(trailer);
  if (!zip)
    return zip.takeError();
  ArrayRef<uint8_t> unknown =
      *zip ? trailer.take_front((*zip)->start) : trailer;
  if (llvm::all_of(unknown, [](uint8_t byte) { return byte == 0; })) {
    trailer = trailer.drop_front(unknown.size());
    unknown = {};
  } else {
    // Only a custom operator's options could hold their offset in the file.
    std::optional<StringRef> custom;
    op->getParentOp()->walk([&](OperatorOp candidate) {
      if (candidate.getCustom())
        custom = candidate.getCode();
    });
    if (custom)
      return makeError(
          "{0} bytes follow the model, and the custom operator {1} "
          "may refer to them by a file offset that cannot be updated",
          unknown.size(), *custom);
    emitWarning(shared.loc) << unknown.size() << " unknown bytes follow the "
                            << "model; a checksum or signature among them will "
                            << "not fit a changed file";
  }
  if (!trailer.empty())
    op.setTrailerAttr(referToBytes(context, "trailer", trailer));
  // An archive that was merely concatenated counts from its own start.
  if (*zip && (*zip)->assumedStart == end + (*zip)->start)
    op.setZipOffset((*zip)->assumedStart - unknown.size());
  return Error::success();
}

Error ModelImporter::run(std::vector<Extent> *extents) {
  if (file.empty())
    return makeError("the file is empty");
  if (llvm::toStringRef(file).substr(4, 4) != "TFL3")
    return makeError("not a TFLite model: it lacks the identifier TFL3");
  Expected<DictionaryAttr> root =
      readFlatBuffer(context, getSchema(), file, [&](const Extent &extent) {
        end = std::max(end, extent.offset + extent.size);
        if (extents)
          extents->push_back(extent);
      });
  if (!root)
    return root.takeError();
  model = *root;
  for (Fields subgraph : model.getTables("subgraphs"))
    tensorCount += subgraph.getTables("tensors").size();
  if (Error error = checkCount(tensorCount))
    return error;

  if (Error error = importBuffers())
    return error;
  if (Error error = importMetadata())
    return error;
  for (Fields code : model.getTables("operator_codes"))
    shared.kinds.push_back(OperatorKind::fromTable(code));
  auto readOptions = [&](uint64_t offset, uint64_t size) {
    return readOutside(offset, size);
  };
  shared.readOutside = readOptions;
  for (auto [index, subgraph] : llvm::enumerate(model.getTables("subgraphs")))
    if (Error error = importSubgraph(builder, shared, subgraph, index))
      return error;
  if (Error error = spendOnDecodes(module, allowance))
    return error;

  for (StringRef list : {"buffers", "subgraphs"})
    if (!model.getTables(list).empty())
      model.erase(list);
  return importTrailer(ModelOp::create(builder, shared.loc,
                                       model.getAttr(context), ElementsAttr(),
                                       IntegerAttr()));
}

OwningOpRef<ModuleOp> tfl::importModel(llvm::MemoryBufferRef file,
                                       MLIRContext *context,
                                       std::vector<Extent> *extents) {
  context->loadDialect<TFLiteDialect>();
  Location loc = FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0);
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  if (Error error =
          ModelImporter(*module, llvm::arrayRefFromStringRef(file.getBuffer()))
              .run(extents)) {
    emitError(loc, toString(std::move(error)));
    return nullptr;
  }
  return module;
}
