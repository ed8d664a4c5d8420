//===- YamlTree.h - A YAML document with random access ----------*- C++ -*-===//
//
// LLVM's parser streams and leaves aliases, merge keys and scalar types to its
// caller. This tree resolves them as PyYAML does, since specs are written for
// a Python tool.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_SPEC_YAMLTREE_H
#define CRIMP_LIB_SPEC_YAMLTREE_H

#include "llvm/ADT/APInt.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <optional>
#include <vector>

namespace crimp {

struct YamlNode;
/// An alias shares the node that it names.
using YamlRef = std::shared_ptr<const YamlNode>;

struct YamlField {
  std::string key;
  unsigned line = 0;
  YamlRef value;
};

struct YamlNode {
  /// A plain scalar has no quotes.
  enum class Kind : uint8_t { Null, Plain, String, Sequence, Mapping };

  Kind kind = Kind::Null;
  unsigned line = 0;
  std::string text;
  std::vector<YamlRef> items;
  std::vector<YamlField> fields;

  bool isScalar() const { return kind == Kind::Plain || kind == Kind::String; }
  const YamlField *find(llvm::StringRef key) const;
  /// A signed value of any width, if the text is an integer in YAML 1.1.
  std::optional<llvm::APInt> getInteger() const;
};

/// Reads the one document in what `readYamlText` gave for `file`.
llvm::Expected<YamlRef> parseYaml(llvm::StringRef text, llvm::StringRef file);

/// "FILE:LINE: MESSAGE".
std::string locate(llvm::StringRef file, unsigned line,
                   const llvm::Twine &message);

/// `text` in quotes, made short and printable for a message.
std::string quote(llvm::StringRef text);

} // namespace crimp

#endif // CRIMP_LIB_SPEC_YAMLTREE_H
