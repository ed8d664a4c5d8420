//===- FileParts.cpp - What each byte of a file is for --------------------===//

#include "Summary/Summarize.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"

#include <map>

using namespace mlir;
using namespace crimp;

namespace {
struct Span {
  uint64_t offset;
  uint64_t size;
  ByteKind kind;
  std::string label;
};
} // namespace

static Span classify(const Extent &extent) {
  auto span = [&](ByteKind kind, const Twine &label) {
    return Span{extent.offset, extent.size, kind, label.str()};
  };
  StringRef table = extent.table;
  StringRef field = extent.field;
  // The module knows what a buffer's data is, so only its length counts here.
  if (field == "data" || field == "storage")
    return {extent.offset, 4, ByteKind::Structure, "Buffer"};
  if (table.contains("Quantization"))
    return span(ByteKind::Quantization, field.empty() ? "records" : field);
  if (llvm::is_contained({"name", "description", "signature_key",
                          "deprecated_tag", "key", "overload",
                          "fully_qualified_name"},
                         field))
    return span(ByteKind::Names, table + " " + field);
  if (llvm::is_contained(
          {"custom_options", "composite_attributes", "custom_attributes"},
          field))
    return span(ByteKind::Opaque, field);
  if (table.ends_with("Vector"))
    return span(ByteKind::Tables, "sparse indices");
  return span(ByteKind::Structure,
              table.ends_with("Options") ? "Operator" : table);
}

/// The payloads, which the module holds as references into the file.
static void addPayloads(const Model &model, std::vector<Span> &spans) {
  ModuleOp module = model.getModule();
  BufferTable buffers(module);
  auto add = [&](ArrayRef<uint8_t> bytes, ByteKind kind, const Twine &label) {
    if (!bytes.empty())
      spans.push_back({uint64_t(bytes.data() - model.getBytes().data()),
                       bytes.size(), kind, label.str()});
  };
  auto addResource = [&](Attribute data, StringRef label) {
    if (auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(data))
      add(getRawBytes(resource).value_or(ArrayRef<uint8_t>()), ByteKind::Opaque,
          label);
  };
  auto bytesOf = [&](Value value) {
    return buffers.getBytes(value).value_or(ArrayRef<uint8_t>());
  };

  // Of several spans over the same bytes the first counts, so the order
  // matters.
  module.walk([&](DecodeOp decode) {
    for (OpResult result : decode.getResults()) {
      DecodedTensor tensor = decode.getTensor(result.getResultNumber());
      add(bytesOf(tensor.stream), ByteKind::Weights, getLabel(result));
      add(bytesOf(tensor.ancillary), ByteKind::Tables,
          getLabel(tensor.ancillary));
    }
  });
  module.walk([&](et::InstructionOp op) {
    auto widen = dyn_cast_if_present<et::InstructionOp>(op->getPrevNode());
    if (op.getCallee() == et::kLookUp && op.getNumOperands() == 1 && widen &&
        widen.getCallee() == et::kWiden && widen.getNumOperands() == 1)
      add(bytesOf(op.getOperand(0)), ByteKind::Tables,
          getLabel(op.getOperand(0)));
  });
  module.walk([&](Operation *op) {
    if (auto constant = dyn_cast<ConstantOp>(op))
      add(bytesOf(constant), ByteKind::Weights, getLabel(constant));
    else if (isa<tfl::OperatorOp>(op))
      addResource(tfl::getFields(op).get("large_custom_options"),
                  "custom_options");
  });

  for (NamedDataOp key : module.getOps<NamedDataOp>())
    add(buffers.lookup(key.getBufferAttr()).getBytes(), ByteKind::Weights,
        key.getKey());
  for (auto method : module.getOps<func::FuncOp>())
    for (Fields delegate : et::getFields(method).getTables("delegates"))
      add(buffers.lookup(delegate.getTable("processed").get("buffer"))
              .getBytes(),
          ByteKind::Opaque, delegate.getString("id"));

  llvm::DenseMap<Attribute, StringRef> metadataNames;
  if (tfl::ModelOp modelOp = tfl::getModel(module)) {
    addResource(modelOp.getTrailerAttr(), "appended data");
    for (Fields entry : tfl::getFields(modelOp).getTables("metadata"))
      metadataNames[entry.get("buffer")] = entry.getString("name");
  }
  for (BufferOp buffer : module.getOps<BufferOp>())
    if (buffer.getIsMutable() && et::getProgram(module))
      add(buffer.getBytes(), ByteKind::Weights, "mutable data");
    else
      add(buffer.getBytes(), ByteKind::Opaque,
          metadataNames.lookup_or(FlatSymbolRefAttr::get(buffer),
                                  "other buffers"));
}

std::vector<FilePart> crimp::listFileParts(const Model &model) {
  std::vector<Span> spans;
  addPayloads(model, spans);
  for (const Extent &extent : model.getExtents())
    spans.push_back(classify(extent));
  llvm::stable_sort(
      spans, [](const Span &a, const Span &b) { return a.offset < b.offset; });

  std::map<std::pair<ByteKind, std::string>, int64_t> totals;
  uint64_t covered = 0;
  auto coverUpTo = [&](uint64_t end, ByteKind kind, const std::string &label) {
    if (end > covered)
      totals[{kind, label}] += int64_t(end - std::exchange(covered, end));
  };
  for (const Span &span : spans) {
    coverUpTo(span.offset, ByteKind::Padding, "padding");
    coverUpTo(span.offset + span.size, span.kind, span.label);
  }
  coverUpTo(model.size(), ByteKind::Padding, "padding");

  std::vector<FilePart> parts;
  parts.reserve(totals.size());
  for (const auto &[key, bytes] : totals)
    parts.push_back({key.first, key.second, bytes});
  return parts;
}
