//===- Export.cpp - From a module to a .tflite file -----------------------===//

#include "AppendedZip.h"
#include "ExportSubgraph.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Format/TFLite/TFLiteFile.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;
using llvm::Error;
using llvm::Expected;

constexpr uint64_t kAlignment = 16;

namespace {
/// Writes the FlatBuffer, given where the bytes after it will start.
class ModelExporter {
public:
  ModelExporter(ModuleOp module, uint64_t outsideStart)
      : module(module), context(module.getContext()), builder(context),
        outsideEnd(outsideStart) {
    if (ModelOp op = getModel(module))
      model = getFields(op);
    else
      model.setInt(context, "version", 3);
  }

  Expected<std::vector<uint8_t>> run();

  /// What follows the FlatBuffer, with its offsets in the file.
  std::vector<std::pair<uint64_t, ArrayRef<uint8_t>>> outside;

private:
  int64_t placeOutside(ArrayRef<uint8_t> bytes) {
    uint64_t offset = llvm::alignTo(outsideEnd, kAlignment);
    outside.emplace_back(offset, bytes);
    outsideEnd = offset + bytes.size();
    return int64_t(offset);
  }

  Error exportBuffers();
  Error exportSubgraphs();
  Error exportMetadata();
  Error exportOfflinePlan(int64_t index);

  ModuleOp module;
  MLIRContext *context;
  Builder builder;
  Fields model;
  ExportContext shared;
  SmallVector<Attribute> buffers;
  uint64_t inlineBytes = 0;
  uint64_t outsideEnd;
};
} // namespace

Error ModelExporter::exportBuffers() {
  // Tensors without data refer to buffer 0, which must be empty.
  auto ops = module.getOps<BufferOp>();
  if (ops.empty() ? !module.getOps<func::FuncOp>().empty()
                  : !(*ops.begin()).getBytes().empty())
    buffers.push_back(builder.getDictionaryAttr({}));

  for (BufferOp buffer : ops) {
    if (buffer.getKey())
      return makeError("TFLite cannot express the external buffer @{0}",
                       buffer.getSymName());
    if (buffer.getAlignment() > kAlignment)
      return makeError(
          "@{0} asks for an alignment of {1}, but TFLite gives {2}",
          buffer.getSymName(), buffer.getAlignment(), kAlignment);
    Fields fields = getFields(buffer);
    ArrayRef<uint8_t> bytes = buffer.getBytes();
    bool isOutside = buffer->hasAttr(kOutsideAttr);
    inlineBytes += isOutside ? 0 : bytes.size();
    if (isOutside)
      fields.setInt(context, "offset", placeOutside(bytes))
          .setInt(context, "size", int64_t(bytes.size()));
    else if (buffer.getIsMutable() && !bytes.empty())
      fields.set("data", DistinctAttr::create(buffer.getDataAttr()));
    else if (!bytes.empty())
      fields.set("data", buffer.getDataAttr());
    shared.bufferIndices[FlatSymbolRefAttr::get(buffer)] =
        int64_t(buffers.size());
    buffers.push_back(fields.getAttr(context));
  }
  return Error::success();
}

Error ModelExporter::exportSubgraphs() {
  llvm::DenseMap<int64_t, SmallVector<int64_t>> named;
  for (Fields signature : model.getTables("signature_defs"))
    for (StringRef side : {"inputs", "outputs"})
      for (Fields entry : signature.getTables(side))
        named[signature.getInt("subgraph_index")].push_back(
            entry.getInt("tensor_index"));

  shared.operatorCodes.assign(model.getTables("operator_codes"));
  auto place = [&](ArrayRef<uint8_t> bytes) { return placeOutside(bytes); };
  shared.placeOutside = place;
  SmallVector<Attribute> subgraphs;
  for (auto function : module.getOps<func::FuncOp>()) {
    Expected<DictionaryAttr> subgraph = exportSubgraph(
        function, shared, named.lookup(int64_t(subgraphs.size())));
    if (!subgraph)
      return subgraph.takeError();
    subgraphs.push_back(*subgraph);
  }
  if (!subgraphs.empty())
    model.set("subgraphs", builder.getArrayAttr(subgraphs));
  if (!shared.operatorCodes.empty())
    model.set("operator_codes", builder.getArrayAttr(shared.operatorCodes));
  return Error::success();
}

/// Replaces the plan's count and offsets, and keeps what lies around them.
Error ModelExporter::exportOfflinePlan(int64_t index) {
  using llvm::support::endian::read32le;
  Fields fields = buffers[index];
  auto own = fields.get<DistinctAttr>("data");
  ArrayRef<uint8_t> old;
  if (own)
    old =
        getRawBytes(cast<ElementsAttr>(own.getReferencedAttr())).value_or(old);
  if (old.size() < 12 || (old.size() - 12) / 4 < read32le(&old[8]))
    return makeError("{0} must be a whole plan, in a mutable buffer inside the "
                     "FlatBuffer",
                     kOfflinePlan);

  SmallVector<int8_t> plan(old.take_front(8));
  auto append = [&](size_t word) {
    plan.append(4, 0);
    llvm::support::endian::write32le(plan.end() - 4, word);
  };
  append(shared.offlineOffsets.size());
  llvm::for_each(shared.offlineOffsets, append);
  llvm::append_range(plan,
                     old.drop_front(12 + (size_t{4} * read32le(&old[8]))));
  buffers[index] =
      fields.setVector<int8_t>(context, "data", plan).getAttr(context);
  return Error::success();
}

Error ModelExporter::exportMetadata() {
  SmallVector<Attribute> entries;
  for (Fields entry : model.getTables("metadata")) {
    Expected<int64_t> index = shared.getBufferIndex(entry.get("buffer"));
    if (!index)
      return index.takeError();
    if (entry.getString("name") == kOfflinePlan)
      if (Error error = exportOfflinePlan(*index))
        return error;
    entries.push_back(entry.setInt(context, "buffer", *index).getAttr(context));
  }
  if (!entries.empty())
    model.set("metadata", builder.getArrayAttr(entries));

  SmallVector<int32_t> indices;
  for (Attribute symbol : model.getTables("metadata_buffer"))
    if (Error error =
            shared.getBufferIndex(symbol).moveInto(indices.emplace_back()))
      return error;
  if (!indices.empty())
    model.setVector<int32_t>(context, "metadata_buffer", indices);
  return Error::success();
}

Expected<std::vector<uint8_t>> ModelExporter::run() {
  if (Error error = exportBuffers())
    return error;
  if (Error error = exportSubgraphs())
    return error;
  if (Error error = exportMetadata())
    return error;
  if (!buffers.empty())
    model.set("buffers", builder.getArrayAttr(buffers));
  // Room that is never written to costs nothing.
  WriteOptions options;
  options.capacity = std::min<uint64_t>(inlineBytes + (inlineBytes / 2) +
                                            (256 * buffers.size()) + 65536,
                                        INT32_MAX);
  return writeFlatBuffer(getSchema(), model.getAttr(context), options);
}

static Error appendTrailer(Image &image, ModelOp op) {
  if (!op || !op.getTrailer())
    return Error::success();
  std::optional<ArrayRef<uint8_t>> trailer = getRawBytes(op.getTrailerAttr());
  if (!trailer)
    return makeError("the trailer has no bytes");
  std::optional<uint64_t> oldOffset = op.getZipOffset();
  if (!oldOffset) {
    image.appendReference(*trailer);
    return Error::success();
  }
  Expected<std::vector<uint8_t>> zip =
      moveZip(*trailer, int64_t(image.size() - *oldOffset));
  if (!zip)
    return zip.takeError();
  image.appendOwned(std::move(*zip));
  return Error::success();
}

static Expected<Image> buildImage(ModuleOp module) {
  for (Operation &op : module.getOps())
    if (!isa<BufferOp, func::FuncOp, ModelOp>(op))
      return makeError("TFLite cannot express {0}",
                       op.getName().getStringRef());
  if (Error error = checkDecodes(module, TargetAttr::lookup(module)))
    return error;

  // The FlatBuffer holds the offsets of what follows it. Their values do not
  // change its size, so a first pass with any start gives the real one.
  auto exporter = std::make_unique<ModelExporter>(module, kAlignment);
  Expected<std::vector<uint8_t>> flatBuffer = exporter->run();
  if (flatBuffer && !exporter->outside.empty()) {
    exporter = std::make_unique<ModelExporter>(module, flatBuffer->size());
    flatBuffer = exporter->run();
  }
  if (!flatBuffer)
    return flatBuffer.takeError();

  Image image;
  image.appendOwned(std::move(*flatBuffer));
  for (auto [offset, bytes] : exporter->outside) {
    image.padTo(offset);
    image.appendReference(bytes);
  }
  if (Error error = appendTrailer(image, getModel(module)))
    return error;
  return image;
}

FailureOr<Image> tfl::exportModel(ModuleOp module) {
  Expected<Image> image = buildImage(module);
  if (!image)
    return emitError(module.getLoc(), toString(image.takeError()));
  return std::move(*image);
}
