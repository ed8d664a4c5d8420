//===- YamlText.cpp - YAML as people type and paste it --------------------===//

#include "YamlText.h"

#include "YamlTree.h"
#include "crimp/Host/Input.h"
#include "crimp/Host/Internal/Pasted.h"
#include "crimp/Host/Json.h"
#include "llvm/ADT/StringExtras.h"

using namespace crimp;
using namespace llvm;

static std::string normalize(StringRef bytes) {
  // A comment saved in a legacy code page should not stop the run.
  std::string text = toValidUtf8(bytes);
  std::string result;
  for (auto [i, c] : enumerate(text))
    if (c != '\r' || text[i + 1] != '\n')
      result += c == '\r' ? '\n' : c;
  if (!StringRef(result).ends_with("\n"))
    result += '\n';
  return result;
}

static bool opensWithBlank(StringRef text) {
  return text.empty() || isSpace(text.front());
}

/// Takes those that pasting leaves, too.
static StringRef dropBlanks(StringRef text) {
  for (;;) {
    text = text.ltrim(" \t");
    std::optional<Pasted> pasted = matchPasted(text);
    if (!pasted || !pasted->isBlank)
      return text;
    text = text.drop_front(pasted->size);
  }
}

namespace {
/// Follows just enough of YAML to tell its structure from names and comments,
/// which may hold anything.
class Proofreader {
public:
  explicit Proofreader(StringRef file) : file(file) {}
  YamlText run(StringRef text);

private:
  bool endsPlain(StringRef rest) const {
    return rest.empty() || (depth > 0 && StringRef(",]}").contains(rest[0]));
  }
  void readLine(StringRef text);
  void readTokens(StringRef rest);
  /// These give what follows the scalar.
  StringRef skipQuoted(StringRef rest);
  StringRef skipPlain(StringRef rest, bool isValue);

  void note(std::string &first, const Twine &message) const {
    if (first.empty())
      first = locate(file, line, message);
  }

  StringRef file;
  unsigned line = 0;
  /// Of brackets and braces.
  unsigned depth = 0;
  /// The quote that is open, if any.
  char openQuote = 0;
  /// Lines that are indented further than this are a block scalar's.
  size_t blockIndent = StringRef::npos;
  size_t indent = 0;
  YamlText result;
};
} // namespace

StringRef Proofreader::skipQuoted(StringRef rest) {
  for (size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] == openQuote) {
      openQuote = 0;
      return rest.substr(i + 1);
    }
    i += openQuote == '"' && rest[i] == '\\';
  }
  return "";
}

StringRef Proofreader::skipPlain(StringRef rest, bool isValue) {
  const char *start = rest.begin();
  if (!isValue && (rest.starts_with("//") || rest.starts_with("/*")))
    note(result.mistyped, "invalid YAML: a comment starts with '#'");
  while (!endsPlain(rest)) {
    StringRef next = dropBlanks(rest);
    const bool isBlank = next.size() != rest.size();
    const bool isLast = isBlank && (endsPlain(next) || next.front() == '#');
    if (!isBlank)
      next = rest.drop_front();
    // Only the middle of a value can be part of a name.
    if (!isValue || isLast || rest.begin() == start)
      for (StringRef part = rest; part.size() > next.size();
           part = part.drop_front())
        if (std::optional<Pasted> pasted = matchPasted(part))
          note(result.pasted, "found " + pasted->explanation);
    if (isLast)
      return next;
    if (rest.front() == ':' && rest.begin() != start) {
      if (opensWithBlank(next)) {
        if (isValue && depth == 0)
          note(result.mistyped, "invalid YAML: a second ':' follows a key; put "
                                "each key on its own line, and quote a name "
                                "that holds ': '");
        return rest;
      }
      if (!isValue)
        note(result.mistyped, "put a space after ':'");
    }
    if (!isValue && rest.front() == '=')
      note(result.mistyped, "write 'key: value', with a colon and not '='");
    if (!isValue && rest.begin() == start && rest.front() == '-' &&
        !next.empty() && isAlpha(next.front()))
      note(result.mistyped, "put a space after '-'");
    rest = next;
  }
  return rest;
}

void Proofreader::readTokens(StringRef rest) {
  bool isValue = false;
  bool followsQuote = openQuote != 0;
  if (followsQuote)
    rest = skipQuoted(rest);
  while (!(rest = rest.ltrim(" \t")).empty() && rest.front() != '#') {
    const char first = rest.front();
    StringRef next = rest.drop_front();
    if (std::exchange(followsQuote, false) && first == ':') {
      isValue = true;
    } else if (first == '"' || first == '\'') {
      openQuote = first;
      followsQuote = true;
      next = skipQuoted(next);
    } else if (first == '[' || first == '{') {
      ++depth;
      isValue = false;
    } else if (endsPlain(rest)) {
      depth -= first != ',';
      isValue = false;
    } else if ((first == ':' || first == '-') && opensWithBlank(next)) {
      isValue = first == ':';
    } else if (first == '&' || first == '!') {
      next = rest.drop_until(isSpace);
    } else if (depth == 0 && (first == '|' || first == '>')) {
      blockIndent = indent;
      return;
    } else {
      next = skipPlain(rest, isValue);
    }
    rest = next;
  }
}

void Proofreader::readLine(StringRef text) {
  StringRef content = text.ltrim(" \t");
  indent = text.size() - content.size();
  if (indent <= blockIndent && !content.empty())
    blockIndent = StringRef::npos;
  // Where indentation means nothing, a tab is as good as a space.
  if (blockIndent == StringRef::npos && !openQuote &&
      (depth > 0 || content.empty() || content.front() == '#')) {
    result.text.append(indent, ' ');
    text = content;
  }
  (result.text += text) += '\n';
  if (blockIndent != StringRef::npos)
    return;
  if (!openQuote && text.drop_back(content.size()).contains('\t'))
    note(result.mistyped, "invalid YAML: indent with spaces, not tabs");
  readTokens(content);
}

YamlText Proofreader::run(StringRef text) {
  for (StringRef own : split(text.drop_back(), '\n')) {
    ++line;
    readLine(own);
  }
  return std::move(result);
}

Expected<YamlText> crimp::readYamlText(MemoryBufferRef file) {
  StringRef path = file.getBufferIdentifier();
  std::string storage;
  Expected<StringRef> text = decodeText(file.getBuffer(), storage);
  if (!text)
    return createStringError(locate(path, 1, toString(text.takeError())));
  return Proofreader(path).run(normalize(*text));
}
