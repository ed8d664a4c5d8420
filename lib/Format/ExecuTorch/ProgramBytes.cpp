//===- ProgramBytes.cpp - Where a .pte keeps its bytes --------------------===//

#include "ProgramBytes.h"

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using Spans = std::vector<ArrayRef<uint8_t>>;

constexpr uint64_t kDefaultAlignment = 16;

static Spans getPayloads(const Fields &program, StringRef list,
                         StringRef field) {
  Spans spans;
  for (Fields entry : program.getTables(list)) {
    auto data = entry.get<ElementsAttr>(field);
    spans.push_back(data ? getRawBytes(data).value_or(ArrayRef<uint8_t>())
                         : ArrayRef<uint8_t>());
  }
  return spans;
}

Expected<Spans> ProgramBytes::cut(const Fields &list, StringRef what) const {
  ArrayRef<int64_t> offsets = list.getVector<int64_t>("offsets");
  if (offsets.size() <= 1)
    return Spans();
  Expected<ArrayRef<uint8_t>> segment =
      segments.getBytes(list.getInt("segment_index"), "the " + what);
  if (!segment)
    return segment.takeError();
  SmallVector<uint64_t> sorted(offsets);
  sorted.push_back(segment->size());
  llvm::sort(sorted);
  if (sorted.back() != segment->size())
    return createStringError("an offset of the " + what +
                             " lies past the end of its segment");
  Spans spans;
  for (uint64_t offset : offsets) {
    auto *next = llvm::upper_bound(sorted, offset);
    spans.push_back(
        segment->slice(offset, next == sorted.end() ? 0 : *next - offset));
    if (!allowance.spend(spans.back().size()))
      return allowance.refuse("the parts of the " + what +
                              " overlap, and would come to");
  }
  return spans;
}

uint64_t ProgramBytes::inferAlignment(ArrayRef<ArrayRef<uint8_t>> spans) const {
  std::vector<Placed> places;
  for (ArrayRef<uint8_t> span : spans)
    if (!span.empty())
      places.push_back(
          {uint64_t(span.data() - segments.file.data()), span.size()});
  if (places.empty())
    return kDefaultAlignment;
  uint64_t shown = inferAlignments(places, 0).common;
  // A FlatBuffer's size is a multiple of every alignment inside it.
  if (places.front().offset < segments.flatBufferEnd)
    shown |= segments.flatBufferEnd;
  return std::max(kDefaultAlignment, getPowerOfTwoFactor(shown));
}

/// The file stores no lengths, so a buffer ends where its longest tensor does.
/// Anything but zeros after that is kept.
void ProgramBytes::createBuffers(ArrayRef<ArrayRef<uint8_t>> spans,
                                 bool isMutable) {
  if (spans.empty())
    return;
  std::vector<std::optional<uint64_t>> lengths(spans.size());
  for (Fields method : program.getTables("execution_plan")) {
    for (Attribute value : method.getTables("values")) {
      Fields tensor = getTensor(value);
      auto index = size_t(tensor.getInt("data_buffer_idx"));
      // The index of an external tensor stands for no bytes here.
      if (index == 0 || index >= spans.size() ||
          tensor.getTable("extra_tensor_info").has("location") ||
          tensor.has("allocation_info") != isMutable)
        continue;
      RankedTensorType type = getTensorType(module.getContext(), tensor);
      lengths[index] = std::max<uint64_t>(lengths[index].value_or(0),
                                          type ? getByteSize(type).value_or(0)
                                               : spans[index].size());
    }
  }

  Spans trimmed;
  for (auto [span, length] :
       llvm::drop_begin(llvm::zip_equal(spans, lengths))) {
    size_t used = std::min<uint64_t>(length.value_or(span.size()), span.size());
    size_t end = used == 0 ? 0 : span.size();
    while (end > used && span[end - 1] == 0)
      --end;
    trimmed.push_back(span.take_front(end));
  }
  // Mutable data is copied, so it is packed with no alignment.
  uint64_t alignment = isMutable ? 1 : inferAlignment(trimmed);
  std::vector<BufferOp> &list = isMutable ? mutables : constants;
  list.emplace_back();
  for (ArrayRef<uint8_t> bytes : trimmed) {
    list.push_back(buffers.refer(module.getLoc(),
                                 isMutable ? "mutable" : "constant", bytes,
                                 int64_t(alignment)));
    list.back().setIsMutable(isMutable);
  }
}

Error ProgramBytes::read() {
  Spans legacy = getPayloads(program, "constant_buffer", "storage");
  Expected<Spans> spans =
      cut(program.getTable("constant_segment"), "constant data");
  if (!spans)
    return spans.takeError();
  if (legacy.size() > 1 && !spans->empty())
    return createStringError("the program has constants both inside the "
                             "FlatBuffer and in a segment");
  createBuffers(spans->empty() ? legacy : *spans, /*isMutable=*/false);

  ArrayRef<Attribute> lists = program.getTables("mutable_data_segments");
  if (lists.size() > 1)
    return createStringError("the program has several mutable data segments, "
                             "of which the runtime reads only the first");
  spans = lists.empty() ? Spans() : cut(lists.front(), "mutable data");
  if (!spans)
    return spans.takeError();
  createBuffers(*spans, /*isMutable=*/true);

  Spans blobs = getPayloads(program, "backend_delegate_data", "data");
  uint64_t alignment = inferAlignment(blobs);
  for (ArrayRef<uint8_t> blob : blobs)
    inlineBlobs.push_back(
        buffers.refer(module.getLoc(), "blob", blob, int64_t(alignment)));
  return Error::success();
}

Expected<BufferOp> ProgramBytes::getTensorBuffer(const Fields &tensor) {
  MLIRContext *context = module.getContext();
  bool isMutable = tensor.has("allocation_info");
  RankedTensorType type = getTensorType(context, tensor);
  uint64_t size = type ? getByteSize(type).value_or(0) : 0;

  Fields extra = tensor.getTable("extra_tensor_info");
  if (extra.has("location")) {
    auto key = extra.get<StringAttr>("fully_qualified_name");
    if (!key || extra.getInt("location") != 1)
      return createStringError(
          "it is external but has no key, or its location is unknown");
    DictionaryAttr layout = getLayout(context, tensor);
    BufferOp &buffer = externals[{key, layout, isMutable}];
    if (!buffer) {
      buffer = buffers.createExternal(module.getLoc(), key, size);
      buffer.setIsMutable(isMutable);
      buffer->setAttr(kLayoutAttr, layout);
    }
    return buffer;
  }

  auto index = size_t(tensor.getInt("data_buffer_idx"));
  std::vector<BufferOp> &list = isMutable ? mutables : constants;
  if (index == 0)
    return BufferOp();
  if (index >= list.size())
    return createStringError("it uses buffer %zu, but there are %zu", index,
                             list.size());
  if (list[index].getSize() < size)
    return createStringError(
        "it needs " + Twine(size) + " bytes, but only " +
        Twine(list[index].getSize()) +
        " lie before the next buffer or the end of the segment");
  return list[index];
}

Expected<BufferOp> ProgramBytes::getBlob(const Fields &processed) {
  int64_t index = processed.getInt("index");
  if (processed.getInt("location") > 1)
    return createStringError("the location of a delegate's blob is unknown");
  if (!processed.has("location")) {
    if (size_t(index) >= inlineBlobs.size())
      return createStringError("a delegate uses blob " + Twine(index) +
                               ", but there are " + Twine(inlineBlobs.size()));
    return inlineBlobs[index];
  }
  Expected<ArrayRef<uint8_t>> bytes =
      segments.getBytes(index, "a delegate's blob");
  if (!bytes)
    return bytes.takeError();
  BufferOp &blob = segmentBlobs[index];
  if (blob)
    return blob;
  if (!allowance.spend(bytes->size()))
    return allowance.refuse("the delegates' blobs overlap, and would come to");
  blob = buffers.refer(
      module.getLoc(), "blob", *bytes,
      int64_t(getPowerOfTwoFactor(segments.alignments.own[index])));
  return blob;
}
