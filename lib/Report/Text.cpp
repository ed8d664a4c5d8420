//===- Text.cpp - Reports for people --------------------------------------===//

#include "crimp/Report/Report.h"

#include "Figures.h"
#include "Lossy.h"
#include "Terminal.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace crimp;
using namespace llvm;

static constexpr size_t shortTableRows = 12;

//===----------------------------------------------------------------------===//
// Shared pieces
//===----------------------------------------------------------------------===//

static std::string formatIndex(const TensorRow &row) {
  return (row.subgraph ? itostr(row.subgraph) + ":" : "") + itostr(row.index);
}

static std::string formatName(const TensorRow &row, const NameShortener &names,
                              size_t columns) {
  return row.name.empty() ? "tensor " + formatIndex(row)
                          : names.shorten(row.name, columns);
}

static std::string formatCodec(const TensorRow &row) {
  std::string codec = (row.isApproximate ? "~" : "") + row.codec;
  return row.slices > 1 ? codec + ", " + formatCount(row.slices, "slice")
                        : codec;
}

static std::string formatSlowdown(double slowdown) {
  return formatv("{0:F2}x", slowdown);
}

namespace {
struct TensorTotal {
  TensorTotal(ArrayRef<const TensorRow *> rows) : count(rows.size()) {
    for (const TensorRow *row : rows) {
      plain += row->plainBytes;
      stored += row->storedBytes;
    }
  }
  int64_t count, plain = 0, stored = 0;
};
} // namespace

/// Folding a single row would save nothing.
static size_t countShown(size_t rows) {
  return rows <= shortTableRows + 1 ? rows : shortTableRows;
}

static void addComparison(Table &table, StringRef label, int64_t a, int64_t b) {
  std::string share = a == b ? "" : formatShare(b - a, a);
  if (b > a && !share.empty())
    share = "+" + share;
  table.addRow({label.str(), formatNumber(a), formatNumber(b),
                formatChange(b - a), share});
}

static void addRunningCosts(Table &table, const ModelSummary &a,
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

static void printArenaNotes(raw_ostream &os, const ArenaSummary &arena) {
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

static void printRuntimes(raw_ostream &os, const ModelSummary &model) {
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

//===----------------------------------------------------------------------===//
// compress
//===----------------------------------------------------------------------===//

static void printCompressed(raw_ostream &os,
                            std::vector<const TensorRow *> rows,
                            int64_t sharedTableBytes, bool verbose) {
  stable_sort(rows, [](const TensorRow *a, const TensorRow *b) {
    return a->plainBytes > b->plainBytes;
  });
  size_t shown = verbose ? rows.size() : countShown(rows.size());
  size_t foldedChanges =
      count_if(ArrayRef(rows).drop_front(shown),
               [](const TensorRow *row) { return row->isApproximate; });
  NameShortener names;
  for (const TensorRow *row : rows)
    names.learn(row->name);

  Table table("rllrr");
  table.addRow({"#", "Tensor", "Codec", "Before", "After"});
  for (const TensorRow *row : ArrayRef(rows).take_front(shown))
    table.addRow({formatIndex(*row), formatName(*row, names, verbose ? 80 : 34),
                  formatCodec(*row), formatNumber(row->plainBytes),
                  formatNumber(row->storedBytes)});
  if (TensorTotal rest(ArrayRef(rows).drop_front(shown)); rest.count)
    table.addRow({"", formatCount(rest.count, "more tensor"),
                  foldedChanges ? "~ in " + formatNumber(foldedChanges) : "",
                  formatNumber(rest.plain), formatNumber(rest.stored)});
  if (sharedTableBytes)
    table.addRow({"", "shared tables", "", "", formatNumber(sharedTableBytes)});
  os << '\n';
  table.print(os);
}

static void printLeftAlone(raw_ostream &os, ArrayRef<const TensorRow *> rows) {
  MapVector<StringRef, std::vector<const TensorRow *>> byReason;
  for (const TensorRow *row : rows)
    byReason[row->skipped].push_back(row);
  auto groups = byReason.takeVector();
  stable_sort(groups, [](const auto &a, const auto &b) {
    return TensorTotal(a.second).plain > TensorTotal(b.second).plain;
  });

  Table table("rrl");
  table.addRow({"Tensors", "Bytes", "Why they are left alone"});
  for (const auto &[reason, members] : groups)
    table.addRow({formatNumber(members.size()),
                  formatNumber(TensorTotal(members).plain),
                  reason.empty() ? "not chosen" : reason.str()});
  os << '\n';
  table.print(os);
}

void crimp::printCompression(raw_ostream &os, const CompressionSummary &run,
                             bool verbose) {
  os << escapeForTerminal(run.before.path) << " -> "
     << escapeForTerminal(run.after.path) << " (target " << run.target
     << ", strip " << run.strip << ")\n";
  if (run.unchanged)
    os << "Nothing was gained, so the model is written unchanged.\n";

  std::vector<const TensorRow *> compressed, leftAlone;
  for (const TensorRow &row : run.tensors)
    (row.codec == "none" && !row.isApproximate ? leftAlone : compressed)
        .push_back(&row);
  // A narrowed model's tensors have a table of their own.
  if (run.lossy && !run.lossy->narrowed.empty())
    leftAlone.clear();
  if (!compressed.empty())
    printCompressed(os, compressed, run.sharedTableBytes, verbose);
  if (!leftAlone.empty())
    printLeftAlone(os, leftAlone);

  Table totals("lrrrr");
  totals.addRow({"Bytes", "Before", "After", "Change"});
  bool isForHost = StringRef(run.after.format).starts_with("mlir") ||
                   run.after.format == "crimp";
  addComparison(totals, isForHost ? "File" : "Flash", run.before.fileBytes,
                run.after.fileBytes);
  if (run.addedCodeBytes) {
    totals.addRow(
        {"Added code (estimate)", "", "", formatChange(*run.addedCodeBytes)});
    addComparison(totals, "Net flash", run.before.fileBytes,
                  run.after.fileBytes + *run.addedCodeBytes);
  }
  addRunningCosts(totals, run.before, run.after);
  os << '\n';
  totals.print(os);
  if (run.after.arena) {
    os << '\n';
    printArenaNotes(os, *run.after.arena);
  }

  for (const ForgoneSaving &saving : run.forgone)
    printParagraph(os << '\n',
                   "With " + saving.flags + " the file would take " +
                       formatCount(saving.fileBytes, "byte") +
                       ", and the firmware " + formatNumber(saving.savedBytes) +
                       " fewer, for an arena of " +
                       formatNumber(saving.arenaBytes) + " and a slowdown of " +
                       formatSlowdown(saving.slowdown) + ".");

  if (run.lossy)
    printLossy(os << '\n', *run.lossy);

  printRuntimes(os, run.after);
  std::vector<std::string> added = findNewRegistrations(run.before, run.after);
  if (!added.empty())
    printParagraph(os, (run.after.format == "tflite"
                            ? "The firmware must add to its op resolver: "
                            : "A selective build must add: ") +
                           join(added, ", "));
  if (run.dataFile)
    printParagraph(os, "Of those bytes, " + formatNumber(run.dataFile->bytes) +
                           " are in " + run.dataFile->path + ".");
  if (!run.arraySymbol.empty())
    os << "\nThe C array " << run.arraySymbol << " takes "
       << formatNumber(run.after.fileBytes) << " bytes of flash.\n"
       << "Its header is " << escapeForTerminal(run.arrayHeader) << ".\n";
}

//===----------------------------------------------------------------------===//
// inspect
//===----------------------------------------------------------------------===//

static void printKinds(raw_ostream &os, const ModelSummary &model) {
  Table table("lrr");
  table.addRow({"Kind", "Bytes", "Share"});
  auto addRow = [&](StringRef label, int64_t bytes) {
    table.addRow({label.str(), formatNumber(bytes),
                  formatShare(bytes, model.fileBytes)});
  };
  for (ByteKind kind : allByteKinds)
    addRow(getName(kind), countBytes(model, kind));
  addRow("total", model.fileBytes);
  os << '\n';
  table.print(os);
}

static void printLargestTensors(raw_ostream &os, const ModelSummary &model) {
  auto rows = to_vector(make_pointer_range(model.tensors));
  stable_sort(rows, [](const TensorRow *a, const TensorRow *b) {
    return a->storedBytes > b->storedBytes;
  });
  size_t shown = countShown(rows.size());
  NameShortener names;
  for (const TensorRow *row : rows)
    names.learn(row->name);

  Table table("rlllrr");
  table.addRow({"#", "Tensor", "Type", "Codec", "Plain", "Stored"});
  for (const TensorRow *row : ArrayRef(rows).take_front(shown))
    table.addRow({formatIndex(*row), formatName(*row, names, 28),
                  abbreviate(row->type, 28), formatCodec(*row),
                  formatNumber(row->plainBytes),
                  formatNumber(row->storedBytes)});
  if (TensorTotal rest(ArrayRef(rows).drop_front(shown)); rest.count)
    table.addRow({"", formatCount(rest.count, "more tensor"), "", "",
                  formatNumber(rest.plain), formatNumber(rest.stored)});
  os << '\n';
  table.print(os);
}

static void printDelegated(raw_ostream &os, const ModelSummary &model) {
  std::vector<const TensorRow *> rows;
  for (const TensorRow &row : model.tensors)
    if (!row.consumer.empty())
      rows.push_back(&row);
  if (rows.empty())
    return;
  stable_sort(rows, [](const TensorRow *a, const TensorRow *b) {
    return a->plainBytes > b->plainBytes;
  });
  const size_t shown = countShown(rows.size());
  Table table("rlllr");
  table.addRow({"#", "Backend", "Operator", "Type", "Bytes"});
  for (const TensorRow *row : ArrayRef(rows).take_front(shown))
    table.addRow({formatIndex(*row), row->backend, row->consumer,
                  abbreviate(row->type, 28), formatNumber(row->plainBytes)});
  if (TensorTotal rest(ArrayRef(rows).drop_front(shown)); rest.count)
    table.addRow({"", formatCount(rest.count, "more tensor"), "", "",
                  formatNumber(rest.plain)});
  os << '\n';
  table.print(os);
}

static void printRunningCosts(raw_ostream &os, const ModelSummary &model) {
  Table table("lr");
  const std::optional<ArenaSummary> &arena = model.arena;
  if (arena && arena->isExact) {
    table.addRow({"Arena", formatNumber(arena->total)});
  } else if (arena) {
    table.addRow({"Arena (estimate)", formatNumber(arena->total)});
    table.addRow({"  of which permanent", formatNumber(arena->permanent)});
    table.addRow({"Alternate memory", formatNumber(arena->alternateMemory)});
  }
  if (model.codeBytes)
    table.addRow({"TFLM's code (estimate)", formatNumber(*model.codeBytes)});
  if (model.instructions)
    table.addRow(
        {"Instructions (estimate)", formatNumber(*model.instructions)});
  if (model.slowdown)
    table.addRow({"Slowdown (estimate)", formatSlowdown(*model.slowdown)});
  else if (!arena)
    return;
  os << '\n';
  table.print(os);
  if (model.arena) {
    os << '\n';
    printArenaNotes(os, *model.arena);
  }
}

void crimp::printInspection(raw_ostream &os, const ModelSummary &model) {
  os << escapeForTerminal(model.path) << " (" << model.format << ", "
     << formatCount(model.fileBytes, "byte") << ")\n";
  printKinds(os, model);
  if (!model.tensors.empty())
    printLargestTensors(os, model);
  printDelegated(os, model);
  printRunningCosts(os, model);
  printRuntimes(os, model);
  if (!model.registrations.empty())
    printParagraph(os, (model.format == "tflite"
                            ? "The firmware's op resolver needs: "
                            : "A selective build needs: ") +
                           join(model.registrations, ", "));
}

//===----------------------------------------------------------------------===//
// diff
//===----------------------------------------------------------------------===//

static void printChangedTensors(raw_ostream &os,
                                std::vector<TensorChange> changes) {
  stable_sort(changes, [](const TensorChange &a, const TensorChange &b) {
    return std::abs(a.getGrowth()) > std::abs(b.getGrowth());
  });
  NameShortener names;
  for (const TensorChange &change : changes)
    names.learn(change.getNamed().name);

  Table table("rllrlrr");
  table.addRow({"#", "Tensor", "In A", "Bytes", "In B", "Bytes", "Change"});
  for (const TensorChange &change : changes) {
    bool retyped = change.a && change.b && change.a->type != change.b->type;
    std::vector<std::string> cells = {formatIndex(change.getNamed()),
                                      formatName(change.getNamed(), names, 28)};
    for (const TensorRow *row : {change.a, change.b}) {
      std::string type = retyped ? abbreviate(row->type, 28) + ", " : "";
      cells.push_back(row ? type + formatCodec(*row) : "-");
      cells.push_back(row ? formatNumber(row->storedBytes) : "-");
    }
    cells.push_back(formatChange(change.getGrowth()));
    table.addRow(cells);
  }
  table.print(os);
}

void crimp::printDiff(raw_ostream &os, const ModelSummary &a,
                      const ModelSummary &b) {
  os << "A: " << escapeForTerminal(a.path) << '\n'
     << "B: " << escapeForTerminal(b.path) << "\n\n";
  Table table("lrrrr");
  table.addRow({"Bytes", "A", "B", "Change"});
  for (ByteKind kind : allByteKinds)
    addComparison(table, getName(kind), countBytes(a, kind),
                  countBytes(b, kind));
  addComparison(table, "total", a.fileBytes, b.fileBytes);
  table.addRow({});
  auto getCodeBytes = [](const ModelSummary &model) {
    return model.decodeCodeBytes + model.concatenationCodeBytes;
  };
  if (int64_t added = getCodeBytes(b) - getCodeBytes(a);
      added != 0 && a.arena && b.arena) {
    table.addRow({"Added code (estimate)", "", "", formatChange(added)});
    addComparison(table, "Net flash", a.fileBytes, b.fileBytes + added);
  }
  addRunningCosts(table, a, b);
  table.print(os);
  if (b.arena && !b.arena->isExact)
    printArenaNotes(os << '\n', *b.arena);

  os << '\n';
  std::vector<TensorChange> changes = findChangedTensors(a, b);
  if (changes.empty())
    os << "No tensor differs in type, codec or size.\n";
  else
    printChangedTensors(os, std::move(changes));

  auto printOnly = [&](StringRef side, ArrayRef<std::string> calls) {
    if (!calls.empty())
      printParagraph(os << '\n',
                     "Only " + side + " needs: " + join(calls, ", "));
  };
  printOnly("A", findNewRegistrations(b, a));
  printOnly("B", findNewRegistrations(a, b));
}
