//===- Json.cpp - JSON as people save it ----------------------------------===//

#include "crimp/Host/Json.h"

#include "crimp/Host/Input.h"
#include "crimp/Host/Internal/Pasted.h"
#include "crimp/Host/Limits.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace crimp;

/// What is amiss at the start of `text`, which is outside any string.
static std::string findJsonSlip(StringRef text) {
  if (text.front() == '/' || text.front() == '#')
    return "a comment, which JSON forbids";
  if (text.front() == '\'')
    return "a single quote; JSON takes double ones";
  if (StringRef next = text.drop_front().ltrim();
      text.front() == ',' && (next.starts_with("]") || next.starts_with("}")))
    return "a comma after the last item, which JSON forbids";
  std::optional<Pasted> pasted = matchPasted(text);
  return pasted ? pasted->explanation : "";
}

/// Finds what LLVM's parser would crash on, or explain badly.
static Error checkOutline(StringRef text) {
  int depth = 0;
  bool isInString = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"')
      isInString = !isInString;
    else if (isInString)
      i += text[i] == '\\';
    else if (isSpace(text[i]))
      continue;
    else if (std::string slip = findJsonSlip(text.substr(i)); !slip.empty())
      return createStringError(
          "line " + Twine(text.take_front(i).count('\n') + 1) + " has " + slip);
    else
      depth += int(text[i] == '[' || text[i] == '{') -
               int(text[i] == ']' || text[i] == '}');
    if (depth > int(kMaxNesting))
      return createStringError("it nests deeper than %u levels", kMaxNesting);
  }
  return Error::success();
}

Expected<json::Value> crimp::parseJson(StringRef bytes) {
  std::string storage;
  Expected<StringRef> text = decodeText(bytes, storage);
  if (!text)
    return text.takeError();
  if (Error error = checkOutline(*text))
    return error;
  return json::parse(*text);
}
