//===- JsonNode.cpp - A JSON value that knows its place -------------------===//

#include "JsonNode.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace crimp::pipeline;

void JsonNode::fail(const Twine &cause) const {
  if (document->fault.empty())
    document->fault = (getPlace() + ": " + cause).str();
}

void JsonNode::failFor(StringRef expected) const {
  fail((value ? "expected " : "missing; expected ") + expected);
}

void JsonNode::allowKeys(ArrayRef<StringRef> keys) const {
  const json::Object *object = value ? value->getAsObject() : nullptr;
  if (!object)
    return failFor("an object");
  for (const auto *entry : json::sortedElements(*object))
    if (!is_contained(keys, StringRef(entry->first)))
      fail("unknown key \"" + entry->first.str() + "\"; expected " +
           join(keys, ", "));
}

JsonNode JsonNode::operator[](StringRef key) const {
  const json::Object *object = value ? value->getAsObject() : nullptr;
  return {*document, object ? object->get(key) : nullptr,
          path + (path.empty() ? "" : ".") + key.str()};
}

std::vector<JsonNode> JsonNode::getElements() const {
  const json::Array *array = value ? value->getAsArray() : nullptr;
  std::vector<JsonNode> elements;
  if (!array)
    failFor("a list");
  for (size_t i = 0; array && i < array->size(); ++i)
    elements.emplace_back(*document, &(*array)[i],
                          path + "[" + std::to_string(i) + "]");
  return elements;
}

std::string JsonNode::getOptionalText() const {
  if (!value || value->getAsNull())
    return "";
  std::optional<StringRef> text = value->getAsString();
  if (!text || text->contains('\0'))
    failFor("a string");
  return text.value_or("").str();
}

std::string JsonNode::getName() const {
  std::string name = getOptionalText();
  if (name.empty())
    failFor("a name that is not empty");
  return name;
}

size_t JsonNode::getIndex(size_t stageCount) const {
  int64_t index = value ? value->getAsInteger().value_or(-1) : -1;
  if (std::optional<StringRef> text =
          value ? value->getAsString() : std::nullopt)
    to_integer(text->trim(), index, 10);
  if (index < 0)
    failFor("an index from 0");
  else if (uint64_t(index) >= stageCount)
    fail("the index " + Twine(index) + " is out of range; there are " +
         Twine(stageCount) + " stages");
  else
    return index;
  return 0;
}
