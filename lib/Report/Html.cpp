//===- Html.cpp - Reports as HTML -----------------------------------------===//
//
// The page draws itself from JSON, and puts names only into text nodes.
//
//===----------------------------------------------------------------------===//

#include "crimp/Report/Report.h"

#include "Lossy.h"
#include "crimp/Report/Generation.h"
#include "crimp/Report/Internal/HtmlStream.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace crimp;
using namespace llvm;

static constexpr unsigned char markup[] = {
#include "Page.html.inc"
};
static constexpr unsigned char style[] = {
#include "Page.css.inc"
};
static constexpr unsigned char script[] = {
#include "Page.js.inc"
};

static StringRef getName(ArenaBlock::Kind kind) {
  switch (kind) {
  case ArenaBlock::Kind::Activation:
    return "activation";
  case ArenaBlock::Kind::Decoded:
    return "decoded";
  case ArenaBlock::Kind::Scratch:
    return "scratch";
  }
  llvm_unreachable("unknown kind of block");
}

static json::Value convertTimeline(const ArenaSummary &arena) {
  json::Array blocks;
  for (const ArenaBlock &block : arena.blocks)
    blocks.push_back(json::Object{{"kind", getName(block.kind)},
                                  {"label", escapeForTerminal(block.label)},
                                  {"offset", block.offset},
                                  {"bytes", block.bytes},
                                  {"first", block.first},
                                  {"last", block.last}});
  return json::Object{
      {"steps", json::Array(map_range(arena.steps, escapeForTerminal))},
      {"blocks", std::move(blocks)}};
}

static void printData(raw_ostream &os, const ModelSummary &model,
                      const std::optional<LossySummary> &lossy) {
  json::Value data =
      json::Object{{"model", toJSON(model)},
                   {"lossy", lossy},
                   {"timeline", model.arena && !model.arena->isExact
                                    ? convertTimeline(*model.arena)
                                    : nullptr}};
  // Only '<' can end a script element early, and JSON has it only in strings.
  std::string text = formatv("{0}", data);
  interleave(split(text, '<'), os, "\\u003c");
}

static void printPage(raw_ostream &os, const ModelSummary &model,
                      const std::optional<LossySummary> &lossy) {
  StringRef rest = toStringRef(ArrayRef(markup));
  auto printUpTo = [&](StringRef marker) -> raw_ostream & {
    auto [before, after] = rest.split(marker);
    rest = after;
    return os << before;
  };
  printUpTo("@STYLE@") << toStringRef(ArrayRef(style));
  printUpTo("@CURVE@");
  if (lossy && !lossy->sweep.empty())
    printCurve(os, *lossy, model.fileBytes);
  printData(printUpTo("@DATA@"), model, lossy);
  printUpTo("@SCRIPT@") << toStringRef(ArrayRef(script));
  os << rest;
}

void crimp::printHtml(raw_ostream &os, const ModelSummary &model) {
  printPage(os, model, std::nullopt);
}

void crimp::printHtml(raw_ostream &os, const CompressionSummary &run) {
  printPage(os, run.after, run.lossy);
}

void crimp::printHtml(raw_ostream &os, const GenerationSummary &run) {
  HtmlStream report;
  printGeneration(report, run, /*verbose=*/true);
  os << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta "
        "charset=\"utf-8\">\n<title>crimp generate</title>\n<style>\n"
     << toStringRef(ArrayRef(style))
     << "</style>\n</head>\n<body>\n<main>\n<h1>";
  printHTMLEscaped(run.name, os);
  os << "</h1>\n<section>" << report.finish()
     << "</section>\n</main>\n</body>\n</html>\n";
}

void HtmlStream::endText() {
  raw_string_ostream os(html);
  if (StringRef lines = StringRef(text).trim('\n'); !lines.empty()) {
    printHTMLEscaped(lines, os << "<pre>");
    os << "</pre>";
  }
  text.clear();
}

void HtmlStream::addTable(ArrayRef<std::vector<std::string>> rows,
                          StringRef alignment) {
  endText();
  raw_string_ostream os(html);
  os << "<table>";
  for (const std::vector<std::string> &row : rows) {
    os << "<tr>";
    for (auto [cell, side] : zip(row, alignment)) {
      os << "<td style=\"text-align: " << (side == 'r' ? "right" : "left")
         << "\">";
      printHTMLEscaped(cell, os);
      os << "</td>";
    }
    os << "</tr>";
  }
  os << "</table>";
}

std::string HtmlStream::finish() {
  endText();
  // The classes keep MathJax from reading a name as a formula.
  return "<div class=\"tex2jax_ignore mathjax_ignore\">" + html + "</div>";
}
