//===- Write.cpp - From attributes to a FlatBuffer ------------------------===//

#include "Reflection.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Format/FlatBuffer/FlatBuffer.h"

using namespace mlir;
using namespace crimp;
using flatbuffers::uoffset_t;

namespace {
/// Each `write` method returns 0 once `failure` is set.
class Writer {
public:
  Writer(const reflection::Schema &schema, WriteOptions options)
      : schema(schema), options(options), builder(options.capacity) {}

  llvm::Expected<std::vector<uint8_t>> writeRoot(DictionaryAttr root) {
    uoffset_t offset = writeTable(root, *schema.root_table());
    if (!offset)
      return llvm::createStringError(failure);
    builder.Pad(options.headerSize);
    builder.Finish(flatbuffers::Offset<void>(offset),
                   schema.file_ident()->c_str());
    const uint8_t *bytes = builder.GetBufferPointer();
    return std::vector<uint8_t>(bytes, bytes + builder.GetSize());
  }

private:
  struct Slot {
    flatbuffers::voffset_t place;
    size_t size;
    uint64_t bits;
    bool isOffset;
  };

  uoffset_t fail(const Twine &cause) {
    if (failure.empty())
      failure = cause.str();
    return 0;
  }

  /// Attributes are unique, so equal values meet here.
  uoffset_t once(Attribute value, uintptr_t kind,
                 function_ref<uoffset_t(Attribute)> write) {
    if (uoffset_t known = written.lookup({value, kind}))
      return known;
    auto distinct = dyn_cast<DistinctAttr>(value);
    uoffset_t offset = write(distinct ? distinct.getReferencedAttr() : value);
    return written[{value, kind}] = offset;
  }

  uoffset_t writeTable(Attribute value, const reflection::Object &object) {
    // An empty table is the same whatever its type.
    auto table = dyn_cast<DictionaryAttr>(value);
    uintptr_t kind =
        table && table.empty() ? 0 : reinterpret_cast<uintptr_t>(&object);
    return once(value, kind,
                [&](Attribute own) { return writeFields(own, object); });
  }

  uoffset_t writeFields(Attribute value, const reflection::Object &object);
  uoffset_t writeChild(DictionaryAttr table, const reflection::Field &field);
  uoffset_t writeVector(Attribute value, const reflection::Field &field);
  std::optional<llvm::APInt> getBits(Attribute value,
                                     const reflection::Field &field) const;
  const reflection::EnumVal *findMember(Attribute name,
                                        const reflection::Field &field) const;

  const reflection::Schema &schema;
  WriteOptions options;
  flatbuffers::FlatBufferBuilder builder;
  DenseMap<std::pair<Attribute, uintptr_t>, uoffset_t> written;
  std::string failure;
};
} // namespace

const reflection::EnumVal *
Writer::findMember(Attribute name, const reflection::Field &field) const {
  if (auto text = dyn_cast_if_present<StringAttr>(name))
    for (const reflection::EnumVal *member :
         *schema.enums()->Get(field.type()->index())->values())
      if (member->value() != 0 &&
          toStringRef(member->name()) == text.getValue())
        return member;
  return nullptr;
}

std::optional<llvm::APInt>
Writer::getBits(Attribute value, const reflection::Field &field) const {
  reflection::BaseType type = field.type()->base_type();
  unsigned width = 8 * flatbuffers::GetTypeSize(type);
  if (type == reflection::UType) {
    const reflection::EnumVal *member = findMember(value, field);
    return member ? std::optional(llvm::APInt(width, member->value()))
                  : std::nullopt;
  }
  if (flatbuffers::IsFloat(type)) {
    auto real = dyn_cast<FloatAttr>(value);
    if (!real || real.getType() != getElementType(value.getContext(), type))
      return std::nullopt;
    return real.getValue().bitcastToAPInt();
  }
  auto integer = dyn_cast<IntegerAttr>(value);
  if (!integer)
    return std::nullopt;
  llvm::APInt bits = integer.getValue();
  if (isSigned(type))
    return bits.isSignedIntN(width) ? std::optional(bits.sextOrTrunc(width))
                                    : std::nullopt;
  return bits.isIntN(width) ? std::optional(bits.zextOrTrunc(width))
                            : std::nullopt;
}

uoffset_t Writer::writeFields(Attribute value,
                              const reflection::Object &object) {
  StringRef tableName = toStringRef(object.name());
  auto table = dyn_cast<DictionaryAttr>(value);
  if (!table)
    return fail("expected a dictionary for " + tableName);

  SmallVector<const reflection::Field *> fields;
  for (NamedAttribute entry : table) {
    fields.push_back(object.fields()->LookupByKey(entry.getName().data()));
    if (!fields.back())
      return fail(tableName + " has no field '" + entry.getName().getValue() +
                  "'");
  }
  // The builder works backward, so this leaves the fields' data in their order.
  llvm::sort(fields, [](auto *a, auto *b) { return a->id() > b->id(); });

  SmallVector<Slot> slots;
  for (const reflection::Field *field : fields) {
    StringRef name = toStringRef(field->name());
    if (flatbuffers::IsScalar(field->type()->base_type())) {
      if (std::optional<llvm::APInt> bits = getBits(table.get(name), *field)) {
        if (*bits != getDefaultBits(*field))
          slots.push_back({field->offset(), bits->getBitWidth() / 8,
                           bits->getZExtValue(), false});
        continue;
      }
    } else if (uoffset_t child = writeChild(table, *field)) {
      slots.push_back({field->offset(), sizeof(uoffset_t), child, true});
      continue;
    }
    return fail("the value of " + tableName + "." + name +
                " does not fit its type");
  }

  // With the start aligned and the widest first, equal sets of fields get equal
  // vtables, which the builder then shares.
  llvm::stable_sort(slots, [](Slot a, Slot b) { return a.size > b.size; });
  builder.Align(std::max<size_t>(4, slots.empty() ? 0 : slots.front().size));
  uoffset_t start = builder.StartTable();
  for (Slot slot : slots) {
    if (slot.isOffset)
      builder.AddOffset(slot.place, flatbuffers::Offset<void>(slot.bits));
    else if (slot.size == 1)
      builder.AddElement<uint8_t>(slot.place, slot.bits);
    else if (slot.size == 2)
      builder.AddElement<uint16_t>(slot.place, slot.bits);
    else if (slot.size == 4)
      builder.AddElement<uint32_t>(slot.place, slot.bits);
    else
      builder.AddElement<uint64_t>(slot.place, slot.bits);
  }
  return builder.EndTable(start);
}

uoffset_t Writer::writeChild(DictionaryAttr table,
                             const reflection::Field &field) {
  const reflection::Type &type = *field.type();
  StringRef name = toStringRef(field.name());
  Attribute value = table.get(name);
  switch (type.base_type()) {
  case reflection::Obj:
    return writeTable(value, *schema.objects()->Get(type.index()));
  case reflection::Union: {
    const reflection::EnumVal *member =
        findMember(table.get((name + "_type").str()), field);
    return member ? writeTable(value, *schema.objects()->Get(
                                          member->union_type()->index()))
                  : 0;
  }
  case reflection::String:
    return once(value, 0, [&](Attribute own) -> uoffset_t {
      auto text = dyn_cast<StringAttr>(own);
      return text ? builder.CreateString(text.data(), text.size()).o : 0;
    });
  default: {
    // Vectors of scalars are alike if their elements and alignment are.
    uintptr_t kind = type.element() == reflection::Obj
                         ? reinterpret_cast<uintptr_t>(&field)
                         : (getForcedAlignment(field) * 32) + type.element();
    return once(value, kind,
                [&](Attribute own) { return writeVector(own, field); });
  }
  }
}

uoffset_t Writer::writeVector(Attribute value, const reflection::Field &field) {
  reflection::BaseType element = field.type()->element();
  if (element == reflection::Obj) {
    auto tables = dyn_cast<ArrayAttr>(value);
    if (!tables)
      return 0;
    std::vector<flatbuffers::Offset<void>> offsets(tables.size());
    for (size_t i = tables.size(); i-- > 0;) {
      offsets[i] =
          writeTable(tables[i], *schema.objects()->Get(field.type()->index()));
      if (offsets[i].IsNull())
        return 0;
    }
    return builder.CreateVector(offsets).o;
  }

  std::optional<ArrayRef<uint8_t>> bytes;
  if (auto array = dyn_cast<DenseArrayAttr>(value)) {
    ArrayRef<char> raw = array.getRawData();
    if (array.getElementType() == getElementType(value.getContext(), element))
      bytes.emplace(reinterpret_cast<const uint8_t *>(raw.data()), raw.size());
  } else if (isa<ElementsAttr>(value) && element == reflection::UByte) {
    bytes = getRawBytes(cast<ElementsAttr>(value));
  }
  if (!bytes)
    return 0;
  // The margin is for the tables that are still to come.
  constexpr uint64_t limit = FLATBUFFERS_MAX_BUFFER_SIZE - (uint64_t{64} << 20);
  if (builder.GetSize() + bytes->size() > limit)
    return fail("a FlatBuffer cannot hold 2 GiB");

  size_t size = flatbuffers::GetTypeSize(element);
  size_t forced = getForcedAlignment(field);
  builder.PreAlign(
      bytes->size(),
      std::max({size, forced, forced ? options.payloadAlignment : 0,
                sizeof(uoffset_t)}));
  builder.StartVector(bytes->size() / size, size);
  builder.PushBytes(bytes->data(), bytes->size());
  return builder.EndVector(bytes->size() / size);
}

llvm::Expected<std::vector<uint8_t>>
crimp::writeFlatBuffer(const reflection::Schema &schema, DictionaryAttr root,
                       WriteOptions options) {
  return Writer(schema, options).writeRoot(root);
}
