//===- Json.cpp - JSON as people save it ----------------------------------===//

#include "crimp/Host/Json.h"

using namespace llvm;

constexpr int kMaxDepth = 64;

static bool isTooDeep(StringRef text) {
  int depth = 0;
  bool isInString = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxDepth; ++i) {
    if (text[i] == '"')
      isInString = !isInString;
    else if (isInString)
      i += text[i] == '\\';
    else
      depth += int(text[i] == '[' || text[i] == '{') -
               int(text[i] == ']' || text[i] == '}');
  }
  return depth > kMaxDepth;
}

Expected<json::Value> crimp::parseJson(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  if (isTooDeep(text))
    return createStringError("it nests deeper than %d levels", kMaxDepth);
  return json::parse(text);
}
