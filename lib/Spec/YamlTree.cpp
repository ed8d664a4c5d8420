//===- YamlTree.cpp - A YAML document with random access ------------------===//

#include "YamlTree.h"

#include "crimp/Host/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace crimp;
using namespace llvm;
using Kind = YamlNode::Kind;

std::string crimp::locate(StringRef file, unsigned line, const Twine &message) {
  return (file + ":" + Twine(line) + ": " + message).str();
}

std::string crimp::quote(StringRef text) {
  constexpr size_t limit = 60;
  return "'" + yaml::escape(text.take_front(limit), false) +
         (text.size() > limit ? "...'" : "'");
}

const YamlField *YamlNode::find(StringRef key) const {
  auto it = find_if(fields, [&](const YamlField &f) { return f.key == key; });
  return it == fields.end() ? nullptr : &*it;
}

/// Reads "1:30" as 90.
static std::optional<APInt> parseBase60(StringRef digits) {
  APInt value(4 * digits.size() + 8, 0);
  for (StringRef text : split(digits, ':')) {
    uint64_t place;
    if (text.getAsInteger(10, place) ||
        (!value.isZero() && (text.size() > 2 || place >= 60)))
      return std::nullopt;
    value = value * 60 + place;
  }
  return value;
}

std::optional<APInt> YamlNode::getInteger() const {
  StringRef rest = StringRef(text).trim();
  bool negative = rest.consume_front("-");
  if (!negative)
    rest.consume_front("+");
  // The length limit keeps the arithmetic cheap.
  if (!isScalar() || rest.empty() || rest.size() > 256 ||
      !isDigit(rest.front()))
    return std::nullopt;

  unsigned radix = rest.consume_front("0x")   ? 16
                   : rest.consume_front("0b") ? 2
                   : rest.starts_with("0")    ? 8
                                              : 10;
  std::string digits = rest.str();
  erase(digits, '_');
  APInt value;
  // In quotes, "12:0" is a name such as TensorFlow gives.
  if (kind == Kind::Plain && radix == 10 && rest.contains(':')) {
    std::optional<APInt> parsed = parseBase60(digits);
    if (!parsed)
      return std::nullopt;
    value = *parsed;
  } else if (StringRef(digits).getAsInteger(radix, value)) {
    return std::nullopt;
  }
  value = value.zext(value.getBitWidth() + 1);
  return negative ? -value : value;
}

static Kind classify(const yaml::ScalarNode &scalar) {
  StringRef raw = scalar.getRawValue().rtrim();
  StringRef tag = scalar.getRawTag();
  if (tag == "!!int")
    return Kind::Plain;
  if (tag == "!!null")
    return Kind::Null;
  if (tag == "!!str" || raw.starts_with("\"") || raw.starts_with("'"))
    return Kind::String;
  return is_contained({"~", "null", "Null", "NULL"}, raw) ? Kind::Null
                                                          : Kind::Plain;
}

/// The parser speaks of its tokens.
static StringRef reword(StringRef message) {
  if (message.contains("Block End") || message.contains("Key Value"))
    return "this line is not indented like those around it, or lacks a ':'";
  if (message.contains("simple key"))
    return "this line is not 'key: value', nor a comment after '#'";
  if (message.contains("Expected quote"))
    return "a quote is opened, but never closed";
  if (message.contains("Flow Mapping End") ||
      message.contains("between entries") || message.contains("closing ]"))
    return "a comma, or a closing bracket or brace, is missing";
  if (message.contains("while tokenizing") || message.contains("Got empty"))
    return "a value cannot start with this character; put a name in quotes, "
           "and '-' before an item of a list";
  if (message.contains("escape code"))
    return "in double quotes, a backslash must be doubled";
  if (message == "Unexpected token")
    return "a bracket, brace or comma is out of place";
  return message;
}

namespace {
/// Keeps the first error, after which what it builds is incomplete.
class TreeBuilder {
public:
  explicit TreeBuilder(StringRef file) : file(file) {}
  Expected<YamlRef> run(StringRef text);

private:
  struct Anchor {
    YamlRef node;
    size_t size;
  };

  YamlRef build(yaml::Node *source, unsigned depth);
  YamlRef resolve(yaml::AliasNode &alias, unsigned line);
  void buildFields(yaml::MappingNode &source, YamlNode &node, unsigned depth);
  void merge(const YamlRef &from, YamlNode &node, StringSet<> &keys);

  /// `FindLineNumber` would also seek the column, which is slow on a long line.
  unsigned getLine(const char *place) const {
    return sources.getBufferInfo(sources.getMainFileID()).getLineNumber(place);
  }
  void fail(unsigned line, const Twine &message) {
    if (error.empty())
      error = locate(file, line, message);
  }

  StringRef file;
  SourceMgr sources;
  StringMap<Anchor> anchors;
  /// Nodes and characters so far, were every alias written out.
  size_t size = 0;
  /// The part of `size` that aliases stand for.
  size_t expansion = 0;
  std::string error;
};
} // namespace

YamlRef TreeBuilder::resolve(yaml::AliasNode &alias, unsigned line) {
  auto it = anchors.find(alias.getName());
  if (it == anchors.end()) {
    fail(line, "alias " + quote(alias.getName()) + " has no anchor before it");
    return std::make_shared<YamlNode>();
  }
  size += it->second.size;
  expansion += it->second.size;
  if (expansion > kMaxAliasBytes)
    fail(line, "aliases expand to too much text");
  return it->second.node;
}

void TreeBuilder::merge(const YamlRef &from, YamlNode &node,
                        StringSet<> &keys) {
  for (const YamlRef &mapping :
       from->kind == Kind::Sequence ? ArrayRef(from->items) : ArrayRef(from)) {
    if (mapping->kind != Kind::Mapping)
      return fail(node.line, "'<<' takes a mapping or a list of mappings");
    for (const YamlField &field : mapping->fields)
      if (keys.insert(field.key).second)
        node.fields.push_back(field);
  }
}

void TreeBuilder::buildFields(yaml::MappingNode &source, YamlNode &node,
                              unsigned depth) {
  StringSet<> keys;
  SmallVector<YamlRef> merges;
  for (yaml::KeyValueNode &pair : source) {
    YamlRef key = build(pair.getKey(), depth);
    if (!key->isScalar() && key->kind != Kind::Null)
      fail(key->line, "a key cannot be a list or a mapping");
    if (!error.empty())
      return;
    YamlRef value = build(pair.getValue(), depth);
    if (key->kind == Kind::Plain && key->text == "<<")
      merges.push_back(value);
    else if (keys.insert(key->text).second)
      node.fields.push_back({key->text, key->line, value});
    else
      fail(key->line, "duplicate key " + quote(key->text));
    if (!error.empty())
      return;
  }
  // A mapping's own keys win, then those of its last '<<'.
  for (const YamlRef &from : reverse(merges))
    merge(from, node, keys);
}

YamlRef TreeBuilder::build(yaml::Node *source, unsigned depth) {
  auto node = std::make_shared<YamlNode>();
  if (!source || !error.empty())
    return node;
  if (auto *alias = dyn_cast<yaml::AliasNode>(source))
    return resolve(*alias, getLine(alias->getName().begin()));
  SMLoc start = source->getSourceRange().Start;
  node->line = start.isValid() ? getLine(start.getPointer()) : 1;

  size_t sizeBefore = size;
  if (depth > kMaxNesting) {
    fail(node->line, "nested too deeply");
  } else if (auto *scalar = dyn_cast<yaml::ScalarNode>(source)) {
    SmallString<64> storage;
    node->kind = classify(*scalar);
    node->text = scalar->getValue(storage);
  } else if (auto *block = dyn_cast<yaml::BlockScalarNode>(source)) {
    node->kind = Kind::String;
    node->text = block->getValue();
  } else if (auto *mapping = dyn_cast<yaml::MappingNode>(source)) {
    node->kind = Kind::Mapping;
    buildFields(*mapping, *node, depth + 1);
  } else if (auto *sequence = dyn_cast<yaml::SequenceNode>(source)) {
    node->kind = Kind::Sequence;
    for (yaml::Node &item : *sequence) {
      node->items.push_back(build(&item, depth + 1));
      if (!error.empty())
        break;
    }
  }

  size += 1 + node->text.size();
  if (!source->getAnchor().empty())
    anchors[source->getAnchor()] = {node, size - sizeBefore};
  return node;
}

Expected<YamlRef> TreeBuilder::run(StringRef text) {
  sources.setDiagHandler(
      [](const SMDiagnostic &diagnostic, void *self) {
        static_cast<TreeBuilder *>(self)->fail(
            std::max(diagnostic.getLineNo(), 1),
            "invalid YAML: " + reword(diagnostic.getMessage()));
      },
      this);
  yaml::Stream stream(text, sources, /*ShowColors=*/false);
  YamlRef root = std::make_shared<YamlNode>();
  for (yaml::Document &document : stream) {
    YamlRef node = build(document.getRoot(), 0);
    if (root->kind == Kind::Null)
      root = node;
    else if (node->kind != Kind::Null)
      fail(node->line, "expected one YAML document, found a second");
    if (!error.empty())
      break;
  }
  if (!error.empty())
    return createStringError(error);
  return root;
}

Expected<YamlRef> crimp::parseYaml(StringRef text, StringRef file) {
  return TreeBuilder(file).run(text);
}
