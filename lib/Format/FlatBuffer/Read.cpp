//===- Read.cpp - From a FlatBuffer to attributes -------------------------===//
//
// The library's verifier says only yes or no, and takes an unknown union member
// for damage. This reader checks as it goes, so it can name the cause.
//
//===----------------------------------------------------------------------===//

#include "Reflection.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Format/FlatBuffer/FlatBuffer.h"
#include "crimp/Host/Limits.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;

/// Roughly what an importer takes for each use of a table.
constexpr uint64_t kBytesForEachTable = 512;

namespace {
/// Each `read` method returns null once `failure` is set.
class Reader {
public:
  Reader(MLIRContext *context, const reflection::Schema &schema,
         ArrayRef<uint8_t> file, function_ref<void(const Extent &)> visit)
      : builder(context), schema(schema), file(file), visit(visit),
        budget((4 * file.size()) + 4096), repeats(file.size()) {}

  llvm::Expected<DictionaryAttr> readRoot() {
    const reflection::Object &root = *schema.root_table();
    Attribute table;
    if (claim({0, 8, toStringRef(root.name()), ""}))
      table = readTable(follow(0), root);
    if (!table)
      return llvm::createStringError(
          path.empty() ? failure : path.substr(1) + ": " + failure);
    return cast<DictionaryAttr>(table);
  }

private:
  Attribute fail(const Twine &cause) {
    failure = cause.str();
    return nullptr;
  }

  bool isInside(uint64_t offset, uint64_t size) {
    if (offset <= file.size() && size <= file.size() - offset)
      return true;
    fail("the file is truncated or damaged: data lies past its end");
    return false;
  }

  bool claim(const Extent &extent) {
    if (!isInside(extent.offset, extent.size))
      return false;
    visit(extent);
    return true;
  }

  uint64_t load(uint64_t offset, size_t size) const {
    uint64_t bits = 0;
    std::memcpy(&bits, file.data() + offset, size);
    return bits;
  }
  uint64_t follow(uint64_t offset) const { return offset + load(offset, 4); }

  bool spendOnRepeat(uint64_t bytes) {
    if (repeats.spend(bytes))
      return true;
    fail(toString(repeats.refuse(
        "tables are shared so often that they would expand to")));
    return false;
  }

  /// Reads what several offsets share only once. Those who use the result go
  /// through it each time, so each repeat is paid for.
  Attribute once(uint64_t offset, const void *kind,
                 function_ref<Attribute()> read) {
    if (auto [known, bytes] = seen.lookup({offset, kind}); known) {
      unsharedBytes += bytes;
      return spendOnRepeat(bytes) ? known : nullptr;
    }
    uint64_t before = unsharedBytes;
    Attribute value = read();
    seen[{offset, kind}] = {value, unsharedBytes - before};
    return value;
  }

  Attribute readTable(uint64_t offset, const reflection::Object &object) {
    return once(offset, &object, [&] { return readFields(offset, object); });
  }

  Attribute readFields(uint64_t table, const reflection::Object &object);
  Attribute readScalar(const llvm::APInt &bits, const reflection::Field &field);
  Attribute readVector(uint64_t offset, const reflection::Object &owner,
                       const reflection::Field &field);

  Builder builder;
  const reflection::Schema &schema;
  ArrayRef<uint8_t> file;
  function_ref<void(const Extent &)> visit;
  DenseMap<std::pair<uint64_t, const void *>, std::pair<Attribute, uint64_t>>
      seen;
  DenseSet<uint64_t> vtables;
  /// The offset and size of each vector and string.
  DenseSet<std::pair<uint64_t, uint64_t>> vectors;
  /// Vectors that overlap could make a small file hold a huge model.
  uint64_t budget;
  /// The size of all that was read, counting every repeat.
  uint64_t unsharedBytes = 0;
  Allowance repeats;
  /// Where the failure is, built while unwinding.
  std::string path;
  std::string failure;
};
} // namespace

Attribute Reader::readFields(uint64_t table, const reflection::Object &object) {
  StringRef tableName = toStringRef(object.name());
  unsharedBytes += kBytesForEachTable;
  if (!isInside(table, 4))
    return nullptr;
  uint64_t vtable = table - int32_t(load(table, 4));
  if (!isInside(vtable, 4))
    return nullptr;
  uint64_t vtableSize = load(vtable, 2);
  uint64_t tableSize = std::max<uint64_t>(load(vtable + 2, 2), 4);
  if ((vtables.insert(vtable).second &&
       !claim({vtable, std::max<uint64_t>(vtableSize, 4), tableName, ""})) ||
      !claim({table, tableSize, tableName, ""}))
    return nullptr;
  auto locate = [&](uint64_t entry) {
    uint64_t offset = entry + 2 <= vtableSize ? load(vtable + entry, 2) : 0;
    return offset ? table + offset : 0;
  };
  for (uint64_t slot = object.fields()->size(); 4 + (2 * slot) < vtableSize;
       ++slot)
    if (locate(4 + (2 * slot)))
      return fail(tableName + " has an unknown field in slot " + Twine(slot) +
                  "; the file is damaged, or newer than this version of crimp");

  SmallVector<NamedAttribute> fields;
  for (const reflection::Field *field : *object.fields()) {
    uint64_t place = locate(field->offset());
    if (!place)
      continue;
    const reflection::Type &type = *field->type();
    StringRef name = toStringRef(field->name());
    size_t size = flatbuffers::GetTypeSize(type.base_type());
    if (place + size > table + tableSize &&
        !claim({place, size, tableName, ""}))
      return nullptr;

    Attribute value;
    if (flatbuffers::IsScalar(type.base_type())) {
      llvm::APInt bits(8 * size, load(place, size));
      if (bits == getDefaultBits(*field))
        continue;
      value = readScalar(bits, *field);
    } else if (type.base_type() == reflection::Obj) {
      value = readTable(follow(place), *schema.objects()->Get(type.index()));
    } else if (type.base_type() == reflection::Union) {
      // The tag has the slot before. An unknown one fails as a scalar.
      uint64_t tagPlace = locate(field->offset() - 2);
      uint64_t tag = tagPlace && tagPlace < file.size() ? load(tagPlace, 1) : 0;
      const reflection::EnumVal *member = schema.enums()
                                              ->Get(type.index())
                                              ->values()
                                              ->LookupByKey(int64_t(tag));
      if (tag == 0 || !member)
        continue;
      value = readTable(follow(place),
                        *schema.objects()->Get(member->union_type()->index()));
    } else {
      value = once(follow(place), field,
                   [&] { return readVector(follow(place), object, *field); });
    }
    if (!value) {
      path.insert(0, ("." + name).str());
      return nullptr;
    }
    fields.push_back(builder.getNamedAttr(name, value));
  }
  return builder.getDictionaryAttr(fields);
}

Attribute Reader::readScalar(const llvm::APInt &bits,
                             const reflection::Field &field) {
  reflection::BaseType type = field.type()->base_type();
  if (type == reflection::Bool)
    return builder.getBoolAttr(!bits.isZero());
  if (flatbuffers::IsFloat(type)) {
    auto floatType =
        cast<FloatType>(getElementType(builder.getContext(), type));
    return FloatAttr::get(floatType,
                          APFloat(floatType.getFloatSemantics(), bits));
  }
  auto value =
      isSigned(type) ? bits.getSExtValue() : int64_t(bits.getZExtValue());
  if (type != reflection::UType)
    return builder.getI64IntegerAttr(value);

  const reflection::Enum &members = *schema.enums()->Get(field.type()->index());
  if (const reflection::EnumVal *member = members.values()->LookupByKey(value))
    return builder.getStringAttr(toStringRef(member->name()));
  return fail("member " + Twine(value) + " of " + toStringRef(members.name()) +
              " is unknown; the file is damaged, or newer than this version of "
              "crimp");
}

Attribute Reader::readVector(uint64_t offset, const reflection::Object &owner,
                             const reflection::Field &field) {
  bool isString = field.type()->base_type() == reflection::String;
  reflection::BaseType element =
      isString ? reflection::UByte : field.type()->element();
  if (!isInside(offset, 4))
    return nullptr;
  uint64_t count = load(offset, 4);
  uint64_t size = count * flatbuffers::GetTypeSize(element);
  if (!claim({offset, 4 + size + (isString ? 1 : 0), toStringRef(owner.name()),
              toStringRef(field.name())}))
    return nullptr;
  ArrayRef<uint8_t> bytes = file.slice(offset + 4, size);
  // Different fields may share a whole vector, which is no overlap.
  if (!vectors.insert({offset, size}).second) {
    if (!spendOnRepeat(size))
      return nullptr;
  } else if (size > budget) {
    return fail("the file is damaged: its vectors overlap");
  } else {
    budget -= size;
  }
  unsharedBytes += size;

  constexpr uint64_t longestCopiedBytes = 32;
  if (!isString && element == reflection::UByte &&
      (count > longestCopiedBytes || getForcedAlignment(field)))
    return referToBytes(builder.getContext(), "at" + Twine(offset + 4), bytes);

  StringRef text = llvm::toStringRef(bytes);
  if (isString)
    return builder.getStringAttr(text);
  if (flatbuffers::IsScalar(element))
    return DenseArrayAttr::get(getElementType(builder.getContext(), element),
                               int64_t(count), {text.data(), text.size()});

  assert(element == reflection::Obj && "no format has other vectors");
  if (llvm::Error error = checkCount(count, "of them"))
    return fail(toString(std::move(error)));
  SmallVector<Attribute> tables;
  for (uint64_t i = 0; i < count; ++i) {
    tables.push_back(readTable(follow(offset + 4 + (4 * i)),
                               *schema.objects()->Get(field.type()->index())));
    if (!tables.back()) {
      path.insert(0, "[" + std::to_string(i) + "]");
      return nullptr;
    }
  }
  return builder.getArrayAttr(tables);
}

llvm::Expected<DictionaryAttr>
crimp::readFlatBuffer(MLIRContext *context, const reflection::Schema &schema,
                      ArrayRef<uint8_t> file,
                      function_ref<void(const Extent &)> visit) {
  return Reader(context, schema, file, visit).readRoot();
}
