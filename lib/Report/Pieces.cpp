//===- Pieces.cpp - What the reports of models share ----------------------===//

#include "Pieces.h"

#include "crimp/Host/Json.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace crimp;
using namespace llvm;

static constexpr size_t shortTableRows = 12;

std::string crimp::formatIndex(const TensorRow &row) {
  return (row.subgraph ? itostr(row.subgraph) + ":" : "") + itostr(row.index);
}

std::string crimp::formatName(const TensorRow &row, const NameShortener &names,
                              size_t columns) {
  return row.name.empty() ? "tensor " + formatIndex(row)
                          : names.shorten(row.name, columns);
}

std::string crimp::formatCodec(const TensorRow &row) {
  std::string codec = (row.isApproximate ? "~" : "") + row.codec;
  return row.slices > 1 ? codec + ", " + formatCount(row.slices, "slice")
                        : codec;
}

std::string crimp::formatSlowdown(double slowdown) {
  return formatv("{0:F2}x", slowdown);
}

TensorTotal::TensorTotal(ArrayRef<const TensorRow *> rows)
    : count(rows.size()) {
  for (const TensorRow *row : rows) {
    plain += row->plainBytes;
    stored += row->storedBytes;
  }
}

/// Folding a single row would save nothing.
static size_t countShown(size_t rows) {
  return rows <= shortTableRows + 1 ? rows : shortTableRows;
}

Ranking::Ranking(std::vector<const TensorRow *> tensors,
                 int64_t TensorRow::*size, bool showsAll)
    : rows(std::move(tensors)),
      shown(showsAll ? rows.size() : countShown(rows.size())) {
  stable_sort(rows, [&](const TensorRow *a, const TensorRow *b) {
    return a->*size > b->*size;
  });
}

NameShortener Ranking::learnNames() const {
  NameShortener names;
  for (const TensorRow *row : rows)
    names.learn(row->name);
  return names;
}

void crimp::addComparison(Table &table, StringRef label, int64_t a, int64_t b) {
  std::string share = a == b ? "" : formatShare(b - a, a);
  if (b > a && !share.empty())
    share = "+" + share;
  table.addRow({label.str(), formatNumber(a), formatNumber(b),
                formatChange(b - a), share});
}

void crimp::addRunningCosts(Table &table, const ModelSummary &a,
                            const ModelSummary &b) {
  auto addFigure = [&](StringRef label, int64_t ArenaSummary::*figure) {
    auto format = [&](const ModelSummary &model) {
      return model.arena ? formatNumber(*model.arena.*figure) : "-";
    };
    if (a.arena && b.arena)
      addComparison(table, label, *a.arena.*figure, *b.arena.*figure);
    else if (a.arena || b.arena)
      table.addRow({label.str(), format(a), format(b)});
  };
  if (b.arena && b.arena->isExact)
    return addFigure("Arena", &ArenaSummary::total);
  addFigure("Arena (estimate)", &ArenaSummary::total);
  addFigure("Alternate memory", &ArenaSummary::alternateMemory);
  if (a.slowdown && b.slowdown)
    table.addRow({"Slowdown (estimate)", formatSlowdown(*a.slowdown),
                  formatSlowdown(*b.slowdown)});
}

void crimp::printArenaNotes(raw_ostream &os, const ArenaSummary &arena) {
  if (arena.isExact) {
    os << "The arena is the planned memory of the method that needs the "
          "most.\n";
    return;
  }
  if (arena.deviceTitle.empty())
    os << "The arena is an estimate for a 64-bit host with reference kernels.\n"
          "--device=cortex-m4 or cortex-m55 gives the arena and the time on a "
          "board.\n";
  else
    os << "The arena and the time are estimates for " << arena.deviceTitle
       << " with CMSIS-NN.\n";
  if (arena.required > arena.total)
    printParagraph(os, "Loading takes more than running: give the arena at "
                       "least " +
                           formatNumber(arena.required) + " bytes.");
  if (!arena.unknownKernels.empty())
    printParagraph(os, "It may be too low, since these kernels' own memory is "
                       "unknown: " +
                           join(arena.unknownKernels, ", ") + ".");
  if (arena.alternateMemory)
    os << "Alternate memory is optional: it takes decoded tensors out of the "
          "arena.\n";
}

void crimp::printRuntimes(raw_ostream &os, const ModelSummary &model) {
  if (!model.runtimes.empty())
    os << '\n';
  for (const RuntimeSupport &runtime : model.runtimes)
    if (runtime.obstacle.empty())
      os << "Loads on " << escapeForTerminal(runtime.title) << ".\n";
  for (const RuntimeSupport &runtime : model.runtimes)
    if (!runtime.obstacle.empty())
      printParagraph(os, "Does not load on " + runtime.title + ": " +
                             runtime.obstacle + ".");
}

json::Array crimp::convertFiles(ArrayRef<FileSize> files) {
  json::Array array;
  for (const FileSize &file : files)
    array.push_back(
        json::Object{{"path", toValidUtf8(file.path)}, {"size", file.bytes}});
  return array;
}
