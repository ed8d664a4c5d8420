//===- Pack.cpp - The report of a repacking -------------------------------===//

#include "Pieces.h"
#include "crimp/Report/Report.h"

using namespace crimp;
using namespace llvm;

void crimp::printPack(raw_ostream &os, const PackSummary &run) {
  Table table("llr");
  table.addRow({"", "File", "Bytes"});
  auto addFiles = [&](const char *side, ArrayRef<FileSize> files) {
    int64_t total = 0;
    for (const FileSize &file : files) {
      table.addRow(
          {side, escapeForTerminal(file.path), formatNumber(file.bytes)});
      total += file.bytes;
    }
    return total;
  };
  int64_t before = addFiles("in", run.inputs);
  int64_t after = addFiles("out", run.outputs);
  table.addRow({"", "change", formatChange(after - before)});
  table.print(os);
}

json::Value crimp::toJSON(const PackSummary &run) {
  return json::Object{{"inputs", convertFiles(run.inputs)},
                      {"outputs", convertFiles(run.outputs)},
                      {"verified", run.verified}};
}
