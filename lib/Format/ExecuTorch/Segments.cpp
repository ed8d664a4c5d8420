//===- Segments.cpp - The bytes that follow a FlatBuffer ------------------===//

#include "Segments.h"

#include "flatbuffers/reflection.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;
using llvm::createStringError;
using llvm::Expected;

const reflection::Schema &et::getProgramSchema() {
  alignas(16) static constexpr uint8_t tables[] = {
#include "ProgramTables.bfbs.inc"
  };
  return *reflection::GetSchema(tables);
}

Expected<SegmentTable> SegmentTable::read(const Fields &root,
                                          ArrayRef<uint8_t> file,
                                          uint64_t flatBufferEnd,
                                          uint64_t base) {
  SegmentTable table{file, flatBufferEnd, {}, {}};
  SmallVector<size_t> order;
  for (Fields segment : root.getTables("segments")) {
    uint64_t offset = segment.getInt("offset");
    uint64_t size = segment.getInt("size");
    size_t index = table.places.size();
    if (size == 0) {
      table.places.emplace_back();
      continue;
    }
    if (base < flatBufferEnd)
      return createStringError("segment %zu overlaps the FlatBuffer", index);
    if (base > file.size() || offset > file.size() - base ||
        size > file.size() - base - offset)
      return createStringError("segment %zu runs past the end of the file",
                               index);
    table.places.push_back({base + offset, size});
    order.push_back(index);
  }

  llvm::stable_sort(order, [&](size_t a, size_t b) {
    return table.places[a].offset < table.places[b].offset;
  });
  for (size_t i = 1; i < order.size(); ++i) {
    Placed earlier = table.places[order[i - 1]];
    Placed later = table.places[order[i]];
    if (later.offset < earlier.end() &&
        (later.offset != earlier.offset || later.size != earlier.size))
      return createStringError("segments %zu and %zu overlap", order[i - 1],
                               order[i]);
  }
  table.alignments = inferAlignments(table.places, flatBufferEnd);
  return table;
}

Expected<ArrayRef<uint8_t>> SegmentTable::getBytes(int64_t index,
                                                   const Twine &user) const {
  if (size_t(index) >= places.size())
    return createStringError(user + " is in segment " + Twine(index) +
                             ", but there are " + Twine(places.size()));
  return file.slice(places[index].offset, places[index].size);
}

Expected<std::vector<DataEntry>>
SegmentTable::readKeys(const Fields &root) const {
  std::vector<DataEntry> entries;
  for (Fields entry : root.getTables("named_data")) {
    StringRef key = entry.getString("key");
    int64_t index = entry.getInt("segment_index");
    Expected<ArrayRef<uint8_t>> bytes =
        getBytes(index, "the key \"" + key + "\"");
    if (!bytes)
      return bytes.takeError();
    entries.push_back({key.str(), *bytes, alignments.own[index],
                       entry.get<DictionaryAttr>("tensor_layout")});
  }
  return entries;
}

int64_t SegmentWriter::add(Image image, uint64_t ownAlignment) {
  requests.push_back({image.size(), {alignment, ownAlignment}});
  contents.push_back(std::move(image));
  return int64_t(contents.size() - 1);
}

int64_t SegmentWriter::add(ArrayRef<uint8_t> bytes, uint64_t ownAlignment) {
  auto [place, isNew] = indexOf.try_emplace(
      {bytes.empty() ? nullptr : bytes.data(), bytes.size()});
  if (isNew) {
    Image image;
    image.appendReference(bytes);
    return place->second = add(std::move(image), ownAlignment);
  }
  requests[place->second].alignments.push_back(ownAlignment);
  return place->second;
}

ArrayAttr SegmentWriter::addKeys(MLIRContext *context,
                                 ArrayRef<DataEntry> entries,
                                 bool withLayouts) {
  SmallVector<Attribute> keys;
  for (const DataEntry &entry : entries) {
    Fields fields;
    fields.set("key", StringAttr::get(context, entry.key))
        .setInt(context, "segment_index", add(entry.bytes, entry.alignment));
    if (withLayouts && entry.layout)
      fields.set("tensor_layout", entry.layout);
    keys.push_back(fields.getAttr(context));
  }
  return ArrayAttr::get(context, keys);
}

bool SegmentWriter::hasBytes() const {
  return llvm::any_of(requests,
                      [](const Request &request) { return request.size != 0; });
}

Expected<Image>
SegmentWriter::finish(MLIRContext *context, const reflection::Schema &schema,
                      Fields root, WriteOptions options,
                      function_ref<void(uint8_t *, Sizes)> writeHeader) && {
  // The FlatBuffer's size decides the offsets that it holds. Those change its
  // size only through which tables are equal, so this soon settles.
  std::vector<uint8_t> flatBuffer;
  std::vector<Placed> places;
  uint64_t start = 0;
  uint64_t base = 0;
  do {
    start = std::max<uint64_t>(start, flatBuffer.size());
    if (llvm::Error error = place(requests, start).moveInto(places))
      return error;
    auto first =
        llvm::find_if(places, [](Placed placed) { return placed.size != 0; });
    base = first != places.end() ? first->offset : llvm::alignTo(start, 16);
    SmallVector<Attribute> segments;
    for (Placed placed : places)
      segments.push_back(
          Fields()
              .setInt(context, "offset",
                      int64_t(std::max(placed.offset, base) - base))
              .setInt(context, "size", int64_t(placed.size))
              .getAttr(context));
    root.set("segments", ArrayAttr::get(context, segments));
    if (llvm::Error error =
            writeFlatBuffer(schema, root.getAttr(context), options)
                .moveInto(flatBuffer))
      return error;
  } while (flatBuffer.size() > start);

  uint64_t end = hasBytes() ? places.back().end() : base;
  if (options.headerSize != 0)
    writeHeader(&flatBuffer[8], {flatBuffer.size(), base, end - base});
  Image image;
  image.appendOwned(std::move(flatBuffer));
  if (options.headerSize != 0)
    image.padTo(base);
  for (auto [placed, segment] : llvm::zip_equal(places, contents)) {
    if (placed.size != 0) {
      image.padTo(placed.offset);
      image.append(std::move(segment));
    }
  }
  return image;
}
