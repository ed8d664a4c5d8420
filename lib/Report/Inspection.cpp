//===- Inspection.cpp - The report of inspect, as text --------------------===//

#include "Figures.h"
#include "Pieces.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/StringExtras.h"

using namespace crimp;
using namespace llvm;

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
  auto rows = make_pointer_range(model.tensors);
  const Ranking ranking({rows.begin(), rows.end()}, &TensorRow::storedBytes);
  const NameShortener names = ranking.learnNames();

  Table table("rlllrr");
  table.addRow({"#", "Tensor", "Type", "Codec", "Plain", "Stored"});
  for (const TensorRow *row : ranking.getShown())
    table.addRow({formatIndex(*row), formatName(*row, names, 28),
                  abbreviate(row->type, 28), formatCodec(*row),
                  formatNumber(row->plainBytes),
                  formatNumber(row->storedBytes)});
  if (TensorTotal rest(ranking.getFolded()); rest.count)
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
  const Ranking ranking(std::move(rows), &TensorRow::plainBytes);
  Table table("rlllr");
  table.addRow({"#", "Backend", "Operator", "Type", "Bytes"});
  for (const TensorRow *row : ranking.getShown())
    table.addRow({formatIndex(*row), row->backend, row->consumer,
                  abbreviate(row->type, 28), formatNumber(row->plainBytes)});
  if (TensorTotal rest(ranking.getFolded()); rest.count)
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
