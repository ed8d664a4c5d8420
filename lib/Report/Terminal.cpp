//===- Terminal.cpp - Numbers, names and tables as text -------------------===//

#include "Terminal.h"

#include "crimp/Report/Internal/HtmlStream.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

using namespace crimp;
using namespace llvm;

std::string crimp::formatNumber(int64_t value) {
  return formatv("{0:N}", value);
}

std::string crimp::formatChange(int64_t change) {
  return (change > 0 ? "+" : "") + formatNumber(change);
}

std::string crimp::formatShare(int64_t part, int64_t whole) {
  return whole ? formatv("{0:F1}%", 100.0 * part / whole).str() : "";
}

std::string crimp::formatCount(int64_t count, StringRef noun) {
  return formatNumber(count) + " " + noun.str() + (count == 1 ? "" : "s");
}

/// Takes one character from `text`, or one byte as an escape. Formatting
/// characters are escaped too, since they can reorder the rest of a line.
static std::string takeGlyph(StringRef &text) {
  const UTF8 *next = text.bytes_begin();
  UTF32 code;
  bool harmless = convertUTF8Sequence(&next, text.bytes_end(), &code,
                                      strictConversion) == conversionOK &&
                  sys::unicode::isPrintable(code) &&
                  !sys::unicode::isFormatting(code);
  StringRef bytes = text.take_front(harmless ? next - text.bytes_begin() : 1);
  text = text.drop_front(bytes.size());
  return harmless ? bytes.str() : "\\x" + toHex(bytes, /*LowerCase=*/true);
}

static size_t getWidth(StringRef escaped) {
  return std::max(sys::unicode::columnWidthUTF8(escaped), 0);
}

std::string crimp::escapeForTerminal(StringRef text) {
  std::string escaped;
  while (!text.empty())
    escaped += takeGlyph(text);
  return escaped;
}

std::string crimp::escapeLinesForTerminal(StringRef text) {
  return join(map_range(split(text, '\n'), escapeForTerminal), "\n");
}

void crimp::printJson(raw_ostream &os, const json::Value &value) {
  // LLVM escapes only what JSON forbids. All that is left lies inside strings.
  std::string text = formatv("{0:2}\n", value);
  std::string escaped;
  for (StringRef rest = text; !rest.empty();) {
    StringRef glyph = rest.take_front(getNumBytesForUTF8(rest.front()));
    rest = rest.drop_front(glyph.size());
    if (isPrint(glyph[0]) || glyph == "\n" ||
        escapeForTerminal(glyph) == glyph) {
      escaped += glyph;
      continue;
    }
    SmallVector<UTF16, 3> units;
    convertUTF8ToUTF16String(glyph, units);
    for (UTF16 unit : units)
      escaped += "\\u" + utohexstr(unit, /*LowerCase=*/true, /*Width=*/4);
  }
  os << escaped;
}

template <typename Range>
static size_t countFitting(Range &&glyphs, size_t columns) {
  size_t count = 0, width = 0;
  for (const std::string &glyph : glyphs) {
    width += getWidth(glyph);
    if (width > columns)
      break;
    ++count;
  }
  return count;
}

std::string crimp::abbreviate(StringRef text, size_t columns) {
  std::vector<std::string> glyphs;
  while (!text.empty())
    glyphs.push_back(takeGlyph(text));
  if (countFitting(glyphs, columns) == glyphs.size())
    return join(glyphs, "");

  // Layers' names tend to start alike, so the end gets more of the room.
  constexpr StringLiteral gap = "...";
  size_t room = columns - gap.size();
  size_t head = countFitting(glyphs, room / 3);
  size_t tail = countFitting(reverse(glyphs), room - room / 3);
  return join(ArrayRef(glyphs).take_front(head), "") + gap.str() +
         join(ArrayRef(glyphs).take_back(tail), "");
}

void NameShortener::learn(StringRef name) {
  for (StringRef part : split(name.split(';').first, '/'))
    ++uses[part];
}

std::string NameShortener::shorten(StringRef name, size_t columns) const {
  auto fits = [&](StringRef text) {
    return getWidth(escapeForTerminal(text)) <= columns;
  };
  if (fits(name))
    return escapeForTerminal(name);

  // The converter joins the names of fused nodes with semicolons.
  SmallVector<StringRef> parts;
  name.split(';').first.split(parts, '/');
  StringRef *first = min_element(parts, [&](StringRef a, StringRef b) {
    return uses.lookup(a) < uses.lookup(b);
  });
  StringRef *last = first + 1;
  auto spell = [&](StringRef *from, StringRef *to) {
    StringRef end = to != parts.end()    ? "/..."
                    : name.contains(';') ? ";..."
                                         : "";
    return (from != parts.begin() ? ".../" : "") + join(from, to, "/") +
           end.str();
  };
  if (!fits(spell(first, last)))
    return abbreviate(*first, columns);
  while (last != parts.end() && fits(spell(first, last + 1)))
    ++last;
  while (first != parts.begin() && fits(spell(first - 1, last)))
    --first;
  return escapeForTerminal(spell(first, last));
}

void crimp::printParagraph(raw_ostream &os, const Twine &text) {
  constexpr size_t lineWidth = 80;
  std::string escaped = escapeForTerminal(text.str());
  size_t column = 0;
  for (StringRef word : split(escaped, ' ')) {
    if (column > 0) {
      bool fits = column + 1 + getWidth(word) <= lineWidth;
      os << (fits ? " " : "\n  ");
      column = fits ? column + 1 : 2;
    }
    os << word;
    column += getWidth(word);
  }
  os << '\n';
}

void Table::addRow(ArrayRef<std::string> cells) {
  assert(cells.size() <= alignment.size() && "more cells than columns");
  std::vector<std::string> &row = rows.emplace_back();
  transform(cells, std::back_inserter(row), escapeForTerminal);
}

void Table::print(raw_ostream &os) const {
  if (HtmlStream *html = HtmlStream::find(os))
    return html->addTable(rows, alignment);

  std::vector<size_t> widths(alignment.size());
  for (const std::vector<std::string> &row : rows)
    for (auto [cell, width] : zip(row, widths))
      width = std::max(width, getWidth(cell));

  for (const std::vector<std::string> &row : rows) {
    std::string line;
    for (auto [cell, width, side] : zip(row, widths, alignment)) {
      std::string padding(width - getWidth(cell), ' ');
      line += "  " + (side == 'r' ? padding + cell : cell + padding);
    }
    os << StringRef(line).rtrim(' ') << '\n';
  }
}
