//===- Json.cpp - JSON as people save it ----------------------------------===//

#include "crimp/Host/Json.h"

#include "crimp/Host/Input.h"
#include "crimp/Host/Limits.h"

using namespace llvm;
using namespace crimp;

/// Finds what LLVM's parser would crash on, or explain badly.
static Error checkOutline(StringRef text) {
  int depth = 0;
  bool isInString = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"')
      isInString = !isInString;
    else if (isInString)
      i += text[i] == '\\';
    else if (text[i] == '/' || text[i] == '#')
      return createStringError("line %zu has a comment, which JSON forbids",
                               text.take_front(i).count('\n') + 1);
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
