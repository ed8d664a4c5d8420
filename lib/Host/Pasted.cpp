//===- Pasted.cpp - What pasting leaves in text ---------------------------===//

#include "crimp/Host/Internal/Pasted.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace crimp;

namespace {
struct Lookalike {
  std::u32string_view characters;
  StringRef name;
  StringRef remedy;
  bool isBlank;
};
} // namespace

constexpr Lookalike kLookalikes[] = {
    {U"\u00A0\u2007\u202F", "a no-break space", "type a plain space", true},
    {U"\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200A\u3000",
     "a typographic space", "type a plain space", true},
    {U"\u00AD\u200B\u200C\u200D\u200E\u200F\u2060\uFEFF",
     "an invisible character", "retype the line", true},
    {U"\u2018\u2019\u201A\u201C\u201D\u201E", "a curly quote",
     "type a straight one", false},
    {U"\u2010\u2011\u2012\u2013\u2014\u2022\u2212",
     "a typographic dash or bullet", "type a hyphen", false},
    {U"\uFF0C\uFF1A", "full-width punctuation", "type it in ASCII", false}};

std::optional<Pasted> crimp::matchPasted(StringRef text) {
  if (text.starts_with("```") || text.starts_with("~~~"))
    return Pasted{3, false,
                  "a Markdown fence; keep only the lines between the fences"};
  const UTF8 *end = text.bytes_begin();
  UTF32 code = 0;
  if (text.empty() || *end < 0x80 ||
      convertUTF8Sequence(&end, text.bytes_end(), &code, strictConversion) !=
          conversionOK)
    return std::nullopt;
  for (const Lookalike &kind : kLookalikes)
    if (is_contained(kind.characters, code))
      return Pasted{
          size_t(end - text.bytes_begin()), kind.isBlank,
          formatv("{0} (U+{1:X-4}); {2}", kind.name, code, kind.remedy)};
  return std::nullopt;
}
