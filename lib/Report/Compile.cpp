//===- Compile.cpp - The report of a compilation --------------------------===//

#include "Pieces.h"
#include "crimp/Host/Json.h"
#include "crimp/Report/Report.h"

using namespace crimp;
using namespace llvm;

static int64_t countPlainBytes(const CompileSummary &run) {
  int64_t bytes = 0;
  for (const TensorRow &row : run.tensors)
    bytes += row.plainBytes;
  return bytes;
}

void crimp::printCompilation(raw_ostream &os, const CompileSummary &run) {
  for (const CompileSummary::Function &function : run.functions) {
    Table table("lll");
    table.addRow({"function", function.name});
    for (const CompileSummary::Port &port : function.inputs)
      table.addRow({"input", port.name, port.type});
    for (const CompileSummary::Port &port : function.outputs)
      table.addRow({"output", port.name, port.type});
    table.addRow({"arena", formatNumber(function.arenaBytes) + " bytes"});
    table.print(os);
    os << "\n";
  }
  printParagraph(os, "Weights: " + formatNumber(countPlainBytes(run)) +
                         " bytes in " +
                         formatCount(int64_t(run.tensors.size()), "tensor") +
                         ", stored in " + formatNumber(run.weightsBytes) +
                         " with their manifest.");
  for (const FileSize &file : run.outputs)
    os << "Wrote " << escapeForTerminal(file.path) << ", "
       << formatNumber(file.bytes) << " bytes.\n";
}

json::Value crimp::toJSON(const CompileSummary &run) {
  auto convert = [](ArrayRef<CompileSummary::Port> ports) {
    json::Array array;
    for (const CompileSummary::Port &port : ports)
      array.push_back(
          json::Object{{"name", toValidUtf8(port.name)}, {"type", port.type}});
    return array;
  };
  json::Array functions;
  for (const CompileSummary::Function &function : run.functions)
    functions.push_back(json::Object{{"name", toValidUtf8(function.name)},
                                     {"inputs", convert(function.inputs)},
                                     {"outputs", convert(function.outputs)},
                                     {"arena_bytes", function.arenaBytes}});
  json::Array constants;
  for (const TensorRow &row : run.tensors)
    constants.push_back(json::Object{{"name", toValidUtf8(row.name)},
                                     {"type", row.type},
                                     {"codec", row.codec},
                                     {"plain_bytes", row.plainBytes},
                                     {"stream_bytes", row.storedBytes}});
  return json::Object{{"functions", std::move(functions)},
                      {"constants", std::move(constants)},
                      {"plain_bytes", countPlainBytes(run)},
                      {"weights_bytes", run.weightsBytes},
                      {"outputs", convertFiles(run.outputs)}};
}
