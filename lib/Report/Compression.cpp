//===- Compression.cpp - The report of compress, as text ------------------===//

#include "Figures.h"
#include "Lossy.h"
#include "Pieces.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace crimp;
using namespace llvm;

static void printCompressed(raw_ostream &os,
                            std::vector<const TensorRow *> rows,
                            int64_t sharedTableBytes, bool verbose) {
  const Ranking ranking(std::move(rows), &TensorRow::plainBytes, verbose);
  const NameShortener names = ranking.learnNames();
  size_t foldedChanges =
      count_if(ranking.getFolded(),
               [](const TensorRow *row) { return row->isApproximate; });

  Table table("rllrr");
  table.addRow({"#", "Tensor", "Codec", "Before", "After"});
  for (const TensorRow *row : ranking.getShown())
    table.addRow({formatIndex(*row), formatName(*row, names, verbose ? 80 : 34),
                  formatCodec(*row), formatNumber(row->plainBytes),
                  formatNumber(row->storedBytes)});
  if (TensorTotal rest(ranking.getFolded()); rest.count)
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
