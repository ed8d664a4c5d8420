//===- Safetensors.cpp - The .safetensors container -----------------------===//
//
// A 64-bit length, that much JSON, then the tensors' bytes with no gaps.
//
//===----------------------------------------------------------------------===//

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Format/NamedData/NamedData.h"
#include "crimp/Host/Json.h"
#include "crimp/Host/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <numeric>

using namespace mlir;
using namespace crimp;
using llvm::createStringError;
using llvm::Expected;
namespace json = llvm::json;

constexpr llvm::StringLiteral kNotesKey = "__metadata__";

/// Each name with ExecuTorch's code for it.
constexpr std::pair<llvm::StringLiteral, int64_t> kTypes[] = {
    {"U8", 0},           {"I8", 1},           {"I16", 2},      {"I32", 3},
    {"I64", 4},          {"F16", 5},          {"F32", 6},      {"F64", 7},
    {"BOOL", 11},        {"BF16", 15},        {"F8_E5M2", 23}, {"F8_E4M3", 24},
    {"F8_E5M2FNUZ", 25}, {"F8_E4M3FNUZ", 26}, {"U16", 27},     {"U32", 28},
    {"U64", 29}};

/// An attribute needs a name, so this stands for an empty one. It is not UTF-8,
/// and so is none that a file has.
constexpr llvm::StringLiteral kEmptyNoteName = "\xFF";

static SmallVector<int8_t> getIdentityOrder(size_t rank) {
  SmallVector<int8_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

static Expected<DataEntry> readEntry(StringRef key, const json::Value &value,
                                     ArrayRef<uint8_t> data,
                                     MLIRContext *context) {
  auto refuse = [&](const Twine &cause) {
    return createStringError("the key \"" + key + "\" " + cause);
  };
  std::string typeName;
  std::vector<int64_t> shape;
  std::vector<uint64_t> offsets;
  json::Path::Root root;
  json::ObjectMapper mapper(value, root);
  if (!mapper || !mapper.map("dtype", typeName) ||
      !mapper.map("shape", shape) || !mapper.map("data_offsets", offsets) ||
      offsets.size() != 2)
    return refuse("needs a dtype, a shape and two data_offsets");
  const auto *type = llvm::find_if(
      kTypes, [&](auto entry) { return entry.first == typeName; });
  if (type == std::end(kTypes))
    return refuse("has the dtype " + typeName + ", which is not supported");
  if (offsets[0] > offsets[1] || offsets[1] > data.size())
    return refuse("runs past the end of the file");
  if (llvm::Error error = checkRank(shape.size()))
    return refuse(toString(std::move(error)));
  if (!llvm::all_of(shape, [](int64_t size) { return llvm::isUInt<31>(size); }))
    return refuse("has a shape that is out of range");

  Fields layout;
  layout.setInt(context, "scalar_type", type->second)
      .setVector<int32_t>(context, "sizes",
                          SmallVector<int32_t>(shape.begin(), shape.end()))
      .setVector<int8_t>(context, "dim_order", getIdentityOrder(shape.size()));
  ArrayRef<uint8_t> bytes = data.slice(offsets[0], offsets[1] - offsets[0]);
  RankedTensorType tensorType = et::getTensorType(context, layout);
  if (!tensorType || getByteSize(tensorType) != int64_t(bytes.size()))
    return refuse("has " + Twine(bytes.size()) +
                  " bytes, which does not fit its shape");
  return DataEntry{key.str(), bytes, 1, layout.getAttr(context)};
}

/// Comes before the JSON parser, which recurses without limit, and takes far
/// more memory than the text has.
static llvm::Error checkHeaderLimits(StringRef text) {
  if (text.size() > kMaxSafetensorsHeader)
    return createStringError("the header has " + Twine(text.size()) +
                             " bytes; the limit is " +
                             Twine(kMaxSafetensorsHeader));
  size_t depth = 0;
  size_t objectCount = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxNesting; ++i) {
    objectCount += !inString && depth != 0 && text[i] == '{';
    if (text[i] == '"')
      inString = !inString;
    else if (inString)
      i += text[i] == '\\';
    else if (text[i] == '[' || text[i] == '{')
      ++depth;
    else if ((text[i] == ']' || text[i] == '}') && depth != 0)
      --depth;
  }
  if (depth > kMaxNesting)
    return createStringError("the header is nested too deeply");
  return checkCount(objectCount);
}

namespace {
struct Tensor {
  const DataEntry *entry = nullptr;
  StringRef typeName = "U8";
  std::vector<int64_t> shape;
  size_t elementSize = 1;
};

class Safetensors : public DataSerializer {
  Expected<DataFile> read(ArrayRef<uint8_t> file, MLIRContext *context,
                          std::vector<Extent> &extents) const override;
  Expected<Image> write(const DataFile &data, Location loc) const override;
};
} // namespace

Expected<DataFile> Safetensors::read(ArrayRef<uint8_t> file,
                                     MLIRContext *context,
                                     std::vector<Extent> &extents) const {
  uint64_t length = file.size() < 8
                        ? UINT64_MAX
                        : llvm::support::endian::read64le(file.data());
  if (file.size() < 8 || length > file.size() - 8)
    return createStringError(
        "not a whole safetensors file: its header runs past the end");
  extents.push_back({0, 8 + length, "header", ""});
  StringRef text = llvm::toStringRef(file.slice(8, length));
  if (llvm::Error error = checkHeaderLimits(text))
    return error;
  Expected<json::Value> header = json::parse(text);
  if (!header || !header->getAsObject())
    return createStringError(
        "the header is not a JSON object" +
        (header ? "" : ": " + toString(header.takeError())));

  DataFile data;
  for (const auto &[key, value] : *header->getAsObject()) {
    if (StringRef(key) != kNotesKey) {
      if (llvm::Error error =
              readEntry(key, value, file.drop_front(8 + length), context)
                  .moveInto(data.entries.emplace_back()))
        return error;
    } else if (const json::Object *notes = value.getAsObject()) {
      SmallVector<NamedAttribute> fields;
      for (const auto &[name, note] : *notes) {
        if (!note.getAsString())
          return createStringError(kNotesKey + " must map names to strings");
        fields.emplace_back(
            StringRef(name).empty() ? StringRef(kEmptyNoteName)
                                    : StringRef(name),
            StringAttr::get(context, note.getAsString().value_or("")));
      }
      data.notes = DictionaryAttr::get(context, fields);
    }
  }

  llvm::sort(data.entries, [](const DataEntry &a, const DataEntry &b) {
    return std::tuple(a.bytes.begin(), a.bytes.end(), StringRef(a.key)) <
           std::tuple(b.bytes.begin(), b.bytes.end(), StringRef(b.key));
  });
  for (auto [earlier, later] :
       llvm::zip(data.entries,
                 ArrayRef(data.entries).drop_front(!data.entries.empty())))
    if (later.bytes.begin() < earlier.bytes.end() && !later.bytes.empty() &&
        (later.bytes.begin() != earlier.bytes.begin() ||
         later.bytes.size() != earlier.bytes.size()))
      return createStringError("the keys \"" + earlier.key + "\" and \"" +
                               later.key + "\" overlap");
  const uint8_t *end = file.data() + 8 + length;
  for (const DataEntry &entry : data.entries)
    end = std::max(end, entry.bytes.end());
  if (end != file.end())
    extents.push_back({uint64_t(end - file.data()), uint64_t(file.end() - end),
                       kTrailingBytes, ""});
  return data;
}

/// Bytes without a layout become a vector of U8.
static Expected<Tensor> describe(const DataEntry &entry) {
  if (!json::isUTF8(entry.key) || entry.key == kNotesKey)
    return createStringError("safetensors cannot hold the key \"" + entry.key +
                             "\"");
  if (!entry.layout)
    return Tensor{&entry, "U8", {int64_t(entry.bytes.size())}, 1};
  Fields layout = entry.layout;
  RankedTensorType type = et::getTensorType(entry.layout.getContext(), layout);
  const auto *name = llvm::find_if(kTypes, [&](auto known) {
    return known.second == layout.getInt("scalar_type");
  });
  if (!type || name == std::end(kTypes) ||
      layout.getVector<int8_t>("dim_order") !=
          ArrayRef(getIdentityOrder(type.getRank())))
    return createStringError("safetensors cannot hold the type or the "
                             "dimension order of the key \"" +
                             entry.key + "\"");
  if (getByteSize(type) != int64_t(entry.bytes.size()))
    return createStringError("safetensors cannot hold the key \"" + entry.key +
                             "\", which is longer than its layout");
  return Tensor{&entry, name->first, type.getShape().vec(),
                llvm::divideCeil(type.getElementTypeBitWidth(), 8)};
}

Expected<Image> Safetensors::write(const DataFile &data, Location) const {
  if (llvm::Error error = checkCopies(data))
    return error;
  std::vector<Tensor> tensors(data.entries.size());
  for (auto [entry, tensor] : llvm::zip_equal(data.entries, tensors))
    if (llvm::Error error = describe(entry).moveInto(tensor))
      return error;
  // There can be no padding, so only this order aligns every element.
  llvm::stable_sort(tensors, [](const Tensor &a, const Tensor &b) {
    return a.elementSize > b.elementSize;
  });

  json::Object header;
  if (data.notes) {
    json::Object notes;
    Fields fields = data.notes;
    for (NamedAttribute note : data.notes)
      notes[note.getName() == kEmptyNoteName ? ""
                                             : toValidUtf8(note.getName())] =
          toValidUtf8(fields.getString(note.getName()));
    header[kNotesKey] = std::move(notes);
  }
  uint64_t offset = 0;
  for (const Tensor &tensor : tensors) {
    header[tensor.entry->key] = json::Object{
        {"dtype", tensor.typeName},
        {"shape", tensor.shape},
        {"data_offsets", {offset, offset + tensor.entry->bytes.size()}}};
    offset += tensor.entry->bytes.size();
  }

  std::string text(8, '\0');
  llvm::raw_string_ostream(text) << json::Value(std::move(header));
  text.resize(llvm::alignTo(text.size(), 8), ' ');
  llvm::support::endian::write64le(text.data(), text.size() - 8);
  Image image;
  image.appendOwned({text.begin(), text.end()});
  for (const Tensor &tensor : tensors)
    image.appendReference(tensor.entry->bytes);
  return image;
}

const DataSerializer &crimp::getSafetensorsSerializer() {
  static const Safetensors serializer;
  return serializer;
}
