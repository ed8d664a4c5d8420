//===- TableMutator.cpp - Changes that keep to a schema -------------------===//

#include "TableMutator.h"

#include "../../lib/Format/FlatBuffer/Reflection.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Format/FlatBuffer/FlatBuffer.h"
#include "llvm/ADT/StringExtras.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace crimp;
using fuzz::TableMutator;

ArrayRef<uint8_t> fuzz::getVectorBytes(Attribute vector) {
  if (auto array = dyn_cast_if_present<DenseArrayAttr>(vector))
    return llvm::arrayRefFromStringRef(
        {array.getRawData().data(), array.getRawData().size()});
  return vector ? *getRawBytes(cast<ElementsAttr>(vector))
                : ArrayRef<uint8_t>();
}

TableMutator::TableMutator(const reflection::Schema &schema, StringRef bytes,
                           unsigned seed)
    : schema(schema), random(seed) {
  root =
      llvm::expectedToOptional(
          readFlatBuffer(&context, schema, llvm::arrayRefFromStringRef(bytes),
                         [](const Extent &) {}))
          .value_or(DictionaryAttr());
}

std::vector<uint8_t> TableMutator::write() {
  return llvm::expectedToOptional(
             writeFlatBuffer(schema, root.getAttr(&context)))
      .value_or(std::vector<uint8_t>());
}

int64_t TableMutator::pickInteger(int64_t old) {
  old = int32_t(old);
  const int64_t power = int64_t{1} << below(33);
  return pick<int64_t>({old + 1, old - 1, 2 * old, old / 2, 0, 1, -1,
                        int64_t(below(4)), int64_t(below(10)),
                        int64_t(below(70)), -int64_t(below(130)), power,
                        power - 1, -power});
}

float TableMutator::pickFloat(float old) {
  return pick<float>(
      {old * 1.1F, std::ldexp(old, int(below(17)) - 8),
       std::ldexp(old, int(below(81)) - 40),
       std::ldexp(1.0F, int(below(65)) - 32),
       pick<float>({0, -old, FLT_TRUE_MIN, FLT_MIN, FLT_MAX, INFINITY, NAN})});
}

Fields TableMutator::walk(Fields table, const reflection::Object &object,
                          Edit edit) {
  auto visit = [&](Attribute child, int32_t type) {
    return walk(child, *schema.objects()->Get(type), edit).getAttr(&context);
  };
  for (const reflection::Field *field : *object.fields()) {
    StringRef name = crimp::toStringRef(field->name());
    const reflection::Type &type = *field->type();
    if (!table.has(name))
      continue;
    if (type.base_type() == reflection::Obj) {
      table.set(name, visit(table.get(name), type.index()));
    } else if (type.base_type() == reflection::Union) {
      StringRef kind = table.getString((name + "_type").str());
      for (const auto *member : *schema.enums()->Get(type.index())->values())
        if (crimp::toStringRef(member->name()) == kind)
          table.set(name,
                    visit(table.get(name), member->union_type()->index()));
    } else if (type.element() == reflection::Obj) {
      SmallVector<Attribute> children(table.getTables(name));
      for (Attribute &child : children)
        child = visit(child, type.index());
      table.set(name, ArrayAttr::get(&context, children));
    }
  }
  edit(table, object);
  return table;
}

void TableMutator::walk(Edit edit) {
  root = walk(root, *schema.root_table(), edit);
}

void TableMutator::forEach(StringRef name, function_ref<void(Fields &)> edit) {
  walk([&](Fields &table, const reflection::Object &object) {
    if (crimp::toStringRef(object.name()) == name)
      edit(table);
  });
}

template <typename T, typename Pick>
void TableMutator::changeList(SmallVectorImpl<T> &list, Pick pickElement) {
  if (list.empty())
    return list.push_back(pickElement(T()));
  const size_t place = below(list.size()), other = below(list.size());
  switch (below(8)) {
  case 0:
    list.erase(&list[place]);
    return;
  case 1:
    list.insert(&list[place], pickElement(list[other]));
    return;
  case 2:
    return std::swap(list[place], list[other]);
  case 3:
    return std::fill(&list[below(2) * place], list.end(),
                     pickElement(list[place]));
  default:
    list[place] = pickElement(list[place]);
  }
}

Attribute TableMutator::changeVector(Attribute old,
                                     const reflection::Field &field) {
  const reflection::BaseType type = field.type()->element();
  if (type == reflection::Obj) {
    SmallVector<Attribute> tables;
    if (old)
      llvm::append_range(tables, cast<ArrayAttr>(old));
    changeList(tables, [&](Attribute) -> Attribute {
      return tables.empty() ? DictionaryAttr::get(&context)
                            : tables[below(tables.size())];
    });
    return ArrayAttr::get(&context, tables);
  }

  // Plain bytes are mostly words too.
  ArrayRef<uint8_t> bytes = getVectorBytes(old);
  const size_t own = flatbuffers::GetTypeSize(type);
  const size_t size = own == 1 && bytes.size() % 4 == 0 ? 4 : own;
  const bool isFloat =
      type == reflection::Float || (size != own && below(4) == 0);
  SmallVector<uint64_t> elements(bytes.size() / size);
  for (auto [index, element] : llvm::enumerate(elements))
    std::memcpy(&element, &bytes[index * size], size);
  changeList(elements, [&](uint64_t bits) -> uint64_t {
    return isFloat ? llvm::bit_cast<uint32_t>(
                         pickFloat(llvm::bit_cast<float>(uint32_t(bits))))
                   : pickInteger(int64_t(bits));
  });
  SmallVector<char> changed(elements.size() * size);
  for (auto [index, element] : llvm::enumerate(elements))
    std::memcpy(&changed[index * size], &element, size);
  return DenseArrayAttr::get(getElementType(&context, type),
                             int64_t(changed.size() / own), changed);
}

void TableMutator::change(Fields &table, const reflection::Field &field) {
  Builder builder(&context);
  StringRef name = crimp::toStringRef(field.name());
  const reflection::BaseType type = field.type()->base_type();
  if (type == reflection::UType || type == reflection::Union) {
    name.consume_back("_type");
    const auto &members = *schema.enums()->Get(field.type()->index())->values();
    const auto *member = members.Get(1 + below(members.size() - 1));
    const reflection::Object &object =
        *schema.objects()->Get(member->union_type()->index());
    NamedAttrList kept;
    for (NamedAttribute entry : table.getTable(name).getAttr(&context))
      if (object.fields()->LookupByKey(entry.getName().data()))
        kept.push_back(entry);
    table.set(name, kept.getDictionary(&context))
        .set((name + "_type").str(),
             builder.getStringAttr(member->name()->c_str()));
  } else if (table.has(name) && below(16) == 0) {
    table.erase(name);
  } else if (flatbuffers::IsFloat(type)) {
    auto old = table.get<FloatAttr>(name);
    table.set(name, builder.getFloatAttr(
                        getElementType(&context, type),
                        pickFloat(old ? float(old.getValueAsDouble()) : 1)));
  } else if (flatbuffers::IsScalar(type)) {
    const APInt bits = APInt(64, pickInteger(table.getInt(name)))
                           .trunc(8 * flatbuffers::GetTypeSize(type));
    table.set(name, builder.getI64IntegerAttr(
                        isSigned(type) ? bits.getSExtValue()
                                       : int64_t(bits.getZExtValue())));
  } else if (type == reflection::String) {
    table.set(name, builder.getStringAttr(pick<StringRef>(
                        {"", "w", "x", "*/\"\\\n?\?/{}{0}%s\xFF"})));
  } else if (type == reflection::Obj) {
    table.set(name, DictionaryAttr::get(&context));
  } else {
    table.set(name, changeVector(table.get(name), field));
  }
}

void TableMutator::changeField() {
  // Most fields of a schema are seldom used, so those in use count more.
  auto forEachChoice = [&](auto visit) {
    walk([&](Fields &table, const reflection::Object &object) {
      for (const reflection::Field *field : *object.fields())
        visit(table, *field, table.has(field->name()->c_str()) ? 3 : 1);
    });
  };
  int64_t left = 0;
  forEachChoice([&](Fields &, const auto &, int weight) { left += weight; });
  left = int64_t(below(left));
  forEachChoice([&](Fields &table, const reflection::Field &field, int weight) {
    if (left >= 0 && left < weight)
      change(table, field);
    left -= weight;
  });
}

std::pair<int32_t, int32_t> TableMutator::changeSize(StringRef field) {
  // Each with its axis, counted from the last.
  SmallVector<std::pair<int32_t, size_t>> sizes = {{1, 0}};
  walk([&](Fields &table, const reflection::Object &) {
    for (auto [axis, size] :
         llvm::enumerate(llvm::reverse(table.getVector<int32_t>(field))))
      sizes.emplace_back(size, axis);
  });
  const std::pair<int32_t, size_t> old = sizes[below(sizes.size())];
  const auto changed = int32_t(std::abs(pickInteger(old.first)));
  const bool isAnyAxis = old.first != 1 && below(4) != 0;
  walk([&](Fields &table, const reflection::Object &) {
    SmallVector<int32_t> shape(table.getVector<int32_t>(field));
    for (auto [axis, size] : llvm::enumerate(llvm::reverse(shape)))
      if (size == old.first && (isAnyAxis || axis == old.second))
        size = changed;
    if (!shape.empty())
      table.setVector<int32_t>(&context, field, shape);
  });
  return {old.first, changed};
}
