//===- Diff.cpp - The report of diff, as text -----------------------------===//

#include "Figures.h"
#include "Pieces.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/StringExtras.h"

using namespace crimp;
using namespace llvm;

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
