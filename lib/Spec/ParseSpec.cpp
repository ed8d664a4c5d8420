//===- ParseSpec.cpp - Read a compression spec ----------------------------===//

#include "crimp/Spec/Spec.h"

#include "YamlText.h"
#include "YamlTree.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Host/Input.h"
#include "crimp/Host/Internal/Words.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace crimp;
using namespace llvm;
using Kind = YamlNode::Kind;
using Method = SpecEntry::Method;

static std::string describe(const YamlNode &node) {
  switch (node.kind) {
  case Kind::Null:
    return "nothing";
  case Kind::Plain:
    return quote(node.text);
  case Kind::String:
    return "the string " + quote(node.text);
  case Kind::Sequence:
    return "a list";
  case Kind::Mapping:
    return "a mapping";
  }
  llvm_unreachable("unknown kind of node");
}

/// Shows a misspelt key beside the complaint that the right one is missing.
static std::string listKeys(const YamlNode &node) {
  std::string list;
  for (const YamlField &field : ArrayRef(node.fields).take_front(8))
    list += (list.empty() ? "; found " : ", ") + quote(field.key);
  return list;
}

static std::optional<Method> lookUpMethod(StringRef name) {
  for (const ListedCodec &codec : listRuntimeCodecs())
    if (name == codec.name || name == codec.getSpecName())
      return Method(codec.number);
  return std::nullopt;
}

/// "4.0" and "08" are mistyped indices rather than names.
static bool isName(const YamlNode &node) {
  if (node.kind != Kind::Plain)
    return node.kind == Kind::String;
  return !node.getInteger() &&
         node.text.find_first_not_of("+-.0123456789") != std::string::npos;
}

namespace {
/// Keeps the first error, after which what it reads is incomplete.
class SpecReader {
public:
  explicit SpecReader(StringRef file) : file(file) {}
  Expected<Spec> run(const YamlNode &root);

private:
  void readEntry(const YamlNode &node, SpecEntry &entry);
  void readSelector(const YamlNode &node, SpecEntry &entry);
  void readCompression(const YamlField &compression, SpecEntry &entry);
  void readMethod(const YamlField &method, SpecEntry &entry);
  void readLut(const YamlField &lut, SpecEntry &entry);
  std::optional<int64_t> readInteger(const YamlField *field);

  const YamlField *require(const YamlField &parent, StringRef key);
  void warnOfOtherKeys(const YamlNode &node, ArrayRef<StringRef> known);

  void fail(unsigned line, const Twine &message) {
    if (error.empty())
      error = locate(file, line, message);
  }
  void failExpecting(const YamlField &field, const Twine &what) {
    fail(field.line, quote(field.key) + " must be " + what + ", found " +
                         describe(*field.value));
  }
  void warn(unsigned line, const Twine &message) {
    // Through aliases, one line may be read many times.
    std::string text = locate(file, line, message);
    if (warned.insert(text).second)
      spec.warnings.push_back(std::move(text));
  }

  StringRef file;
  Spec spec;
  StringSet<> warned;
  std::string error;
};
} // namespace

const YamlField *SpecReader::require(const YamlField &parent, StringRef key) {
  const YamlField *field = parent.value->find(key);
  if (!field)
    fail(parent.line, quote(parent.key) + " needs " + quote(key) + " under it" +
                          listKeys(*parent.value));
  return field;
}

void SpecReader::warnOfOtherKeys(const YamlNode &node,
                                 ArrayRef<StringRef> known) {
  for (const YamlField &field : node.fields)
    if (!is_contained(known, field.key))
      warn(field.line, "ignoring unknown key " + quote(field.key));
}

std::optional<int64_t> SpecReader::readInteger(const YamlField *field) {
  if (!field)
    return std::nullopt;
  std::optional<APInt> value = field->value->getInteger();
  if (!value || !value->isSignedIntN(64)) {
    failExpecting(*field, value ? "an integer within 64 bits" : "an integer");
    return std::nullopt;
  }
  int64_t result = value->getSExtValue();
  StringRef text = field->value->text;
  if (result > 7 && text.starts_with("0") && all_of(text, isDigit))
    warn(field->line,
         quote(text) + " is octal in YAML, and means " + Twine(result));
  return result;
}

void SpecReader::readLut(const YamlField &lut, SpecEntry &entry) {
  const YamlNode &options = *lut.value;
  warnOfOtherKeys(options, {"index_bitwidth", "per_tensor", "per_channel"});
  entry.indexWidth = readInteger(require(lut, "index_bitwidth")).value_or(0);

  const YamlField *perTensor = options.find("per_tensor");
  const YamlField *perChannel = options.find("per_channel");
  if (perTensor && perChannel) {
    fail(std::max(perTensor->line, perChannel->line),
         "give either 'per_tensor' or 'per_channel', not both");
  } else if (perTensor) {
    entry.tables = SpecEntry::Tables::PerTensor;
    if (perTensor->value->kind != Kind::Null)
      failExpecting(*perTensor, "left without a value");
  } else if (perChannel) {
    entry.tables = SpecEntry::Tables::PerChannel;
    warnOfOtherKeys(*perChannel->value, {"axis"});
    entry.axis = readInteger(require(*perChannel, "axis")).value_or(0);
  }
}

void SpecReader::readMethod(const YamlField &method, SpecEntry &entry) {
  std::optional<Method> known = lookUpMethod(method.key);
  if (!known)
    return fail(
        method.line,
        "unknown compression method " + quote(method.key) + "; expected " +
            listAlternatives(map_range(
                listRuntimeCodecs(), std::mem_fn(&ListedCodec::getSpecName))));
  entry.method = *known;
  if (getCodecInfo(entry.method).indexesTables())
    return readLut(method, entry);

  const YamlNode &options = *method.value;
  if (options.kind != Kind::Null && options.kind != Kind::Mapping)
    warn(method.line, "ignoring the value of " + quote(method.key));
  if (!getCodecInfo(entry.method).sharesCodes())
    return warnOfOtherKeys(options, {});
  warnOfOtherKeys(options, {"table", "root_bitwidth"});
  entry.rootWidth = readInteger(options.find("root_bitwidth")).value_or(0);
  const YamlField *table = options.find("table");
  entry.hasTablePerSlice =
      table && table->value->isScalar() && table->value->text == "per_slice";
  if (!entry.hasTablePerSlice)
    entry.table = readInteger(table);
}

void SpecReader::readCompression(const YamlField &compression,
                                 SpecEntry &entry) {
  auto failCounting = [&](size_t count) {
    fail(compression.line,
         "'compression' takes exactly one method, found " + Twine(count));
  };
  const YamlNode *node = compression.value.get();
  if (node->kind == Kind::Sequence) {
    if (node->items.size() != 1)
      return failCounting(node->items.size());
    node = node->items.front().get();
  }
  if (node->isScalar())
    return readMethod({node->text, node->line, std::make_shared<YamlNode>()},
                      entry);
  if (node->fields.empty())
    return failCounting(0);

  SmallVector<const YamlField *> methods;
  for (const YamlField &field : node->fields)
    if (lookUpMethod(field.key))
      methods.push_back(&field);
  if (methods.size() > 1)
    return failCounting(methods.size());
  const YamlField &method = methods.empty() ? node->fields[0] : *methods[0];
  warnOfOtherKeys(*node, {method.key});
  readMethod(method, entry);
}

void SpecReader::readSelector(const YamlNode &node, SpecEntry &entry) {
  entry.subgraph = readInteger(node.find("subgraph"));
  const YamlField *tensor = node.find("tensor");
  const YamlField *name = node.find("name");
  if (!tensor && !name)
    return fail(node.line,
                "an entry needs 'tensor' or 'name'" + listKeys(node));

  // A number in quotes is an index if another name is given. Alone, it may be
  // a name or an index.
  std::optional<APInt> number =
      tensor ? tensor->value->getInteger() : std::nullopt;
  if (!tensor || !isName(*tensor->value) ||
      (number && name && name->value->text != tensor->value->text)) {
    entry.tensor = readInteger(tensor);
  } else {
    entry.name = tensor->value->text;
    if (number && !name && number->isSignedIntN(64))
      entry.tensorIfUnnamed = readInteger(tensor);
  }
  if (!name)
    return;
  if (!name->value->isScalar())
    return failExpecting(*name, "a string");
  if (entry.name && *entry.name != name->value->text)
    return fail(name->line, "'tensor' and 'name' give different names");
  entry.name = name->value->text;
}

void SpecReader::readEntry(const YamlNode &node, SpecEntry &entry) {
  entry.line = node.line;
  if (node.kind != Kind::Mapping)
    return fail(node.line,
                "an entry must be a mapping, found " + describe(node));
  warnOfOtherKeys(
      node, {"subgraph", "tensor", "name", "compression", "slice_channels"});
  readSelector(node, entry);

  const YamlField *compression = node.find("compression");
  if (!compression)
    return fail(node.line, "an entry needs 'compression'" + listKeys(node));
  readCompression(*compression, entry);

  const YamlField *slice = node.find("slice_channels");
  entry.sliceChannels = readInteger(slice).value_or(0);
  if (entry.sliceChannels < 0)
    failExpecting(*slice, "0 or more");
}

Expected<Spec> SpecReader::run(const YamlNode &root) {
  warnOfOtherKeys(root, {"tensors"});
  const YamlField *tensors = root.find("tensors");
  if (!tensors)
    fail(1, "a spec needs 'tensors' at its top level" + listKeys(root));
  else if (tensors->value->kind != Kind::Sequence)
    failExpecting(*tensors, "a list");
  else
    for (const YamlRef &item : tensors->value->items)
      readEntry(*item, spec.entries.emplace_back());

  if (!error.empty())
    return createStringError(error);
  return std::move(spec);
}

Expected<Spec> crimp::parseSpec(MemoryBufferRef file) {
  StringRef path = file.getBufferIdentifier();
  Expected<YamlText> source = readYamlText(file);
  if (!source)
    return source.takeError();
  Expected<YamlRef> root = parseYaml(source->text, path);
  Expected<Spec> spec = root ? SpecReader(path).run(**root) : root.takeError();
  const bool isPasted = !source->pasted.empty();
  const std::string &cause = isPasted ? source->pasted : source->mistyped;
  if (cause.empty())
    return spec;
  if (!spec) {
    consumeError(spec.takeError());
    return createStringError(cause);
  }
  // A pasted character can spoil a name, which only the model will show.
  if (isPasted || !spec->warnings.empty())
    spec->warnings.insert(spec->warnings.begin(), cause);
  return spec;
}

Expected<Spec> crimp::readSpec(StringRef path) {
  // One run may apply its spec several times.
  if (path == "-") {
    static const auto kept = MemoryBuffer::getSTDIN();
    if (kept)
      return parseSpec(**kept);
  }
  Expected<std::unique_ptr<MemoryBuffer>> file = readInput(path);
  return file ? parseSpec(**file) : file.takeError();
}
