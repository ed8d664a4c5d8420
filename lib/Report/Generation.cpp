//===- Generation.cpp - The report of generated C -------------------------===//

#include "crimp/Report/Generation.h"

#include "Terminal.h"
#include "crimp/Host/Json.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace crimp;
using namespace llvm;

constexpr size_t kShownLayers = 12;
constexpr size_t kNameColumns = 22;

static void printLayers(raw_ostream &os, ArrayRef<GeneratedLayer> layers,
                        bool verbose) {
  NameShortener names;
  int64_t bytes = 1, instructions = 1;
  for (const GeneratedLayer &layer : layers) {
    names.learn(layer.name);
    bytes += layer.weightBytes + layer.parameterBytes;
    instructions += layer.instructions;
  }
  auto getShare = [&](size_t number) {
    const GeneratedLayer &layer = layers[number];
    return (double(layer.weightBytes + layer.parameterBytes) / double(bytes)) +
           (double(layer.instructions) / double(instructions));
  };
  SmallVector<size_t> shown = to_vector(seq(layers.size()));
  stable_sort(shown,
              [&](size_t a, size_t b) { return getShare(a) > getShare(b); });
  shown.truncate(verbose ? shown.size() : std::min(shown.size(), kShownLayers));
  sort(shown);

  Table table("rllrrrr");
  table.addRow(
      {"", "Layer", "Kernel", "Weights", "Params", "RAM", "Instructions"});
  for (size_t number : shown) {
    const GeneratedLayer &layer = layers[number];
    table.addRow(
        {std::to_string(number), names.shorten(layer.name, kNameColumns),
         layer.kernel, formatNumber(layer.weightBytes),
         formatNumber(layer.parameterBytes), formatNumber(layer.ramBytes),
         formatNumber(layer.instructions)});
  }
  table.print(os);
  if (shown.size() < layers.size())
    os << "These are the costliest of " << layers.size()
       << " layers; --verbose lists all.\n";
  os << "\n";
}

static void printTotals(raw_ostream &os, const GenerationSummary &run) {
  const Footprint &own = run.footprint;
  const GenerationSummary::Baseline tflm =
      run.tflm.value_or(GenerationSummary::Baseline());
  Table table("lrrr");
  table.addRow(
      {"", "Generated", run.tflm ? "TFLM" : "", run.tflm ? "Ratio" : ""});
  auto addRow = [&](const char *title, int64_t value, int64_t baseline) {
    if (baseline == 0)
      return table.addRow({title, formatNumber(value)});
    table.addRow({title, formatNumber(value), formatNumber(baseline),
                  formatv("{0:F2}", double(value) / double(baseline))});
  };
  addRow("Flash", own.getFlashBytes(), tflm.codeBytes + tflm.modelBytes);
  addRow("  code", own.codeBytes, tflm.codeBytes);
  addRow("  weights", own.weightBytes, 0);
  addRow("  parameters", own.parameterBytes, 0);
  addRow("RAM", own.getRamBytes(), 0);
  addRow("  arena", own.arenaBytes, tflm.arenaBytes);
  addRow("  state", own.stateBytes, 0);
  addRow("  stack, at most", own.stackBytes, 0);
  addRow("Instructions", own.instructions,
         tflm.device == run.device ? tflm.instructions : 0);
  table.print(os);
}

static void printLosses(raw_ostream &os, const LossySummary &lossy,
                        StringRef name) {
  if (lossy.changedTensors == 0)
    return printParagraph(os, "No weight was changed.");
  printParagraph(os, "Lossy: the weights of " +
                         formatCount(lossy.changedTensors, "tensor") +
                         " were changed, and the C equals " + name.str() +
                         ".lossy.tflite. Without loss, flash would be " +
                         formatCount(lossy.losslessBytes, "byte") + ".");
  if (lossy.fidelity)
    printFidelity(os, *lossy.fidelity);
  else
    printParagraph(os, "The effect on accuracy was not measured.");
}

void crimp::printGeneration(raw_ostream &os, const GenerationSummary &run,
                            bool verbose) {
  if (!run.footprint.layers.empty())
    printLayers(os, run.footprint.layers, verbose);
  printTotals(os, run);
  os << "\n";
  std::string note =
      "Code and instructions are estimates for " + run.deviceTitle + " at -O2.";
  if (run.tflm)
    note += " TFLM's are with CMSIS-NN on " + run.tflm->deviceTitle + ".";
  printParagraph(os, note + (run.device == "generic"
                                 ? " Name the processor with --device."
                                 : ""));
  if (run.lossy)
    printLosses(os, *run.lossy, run.name);
  if (!run.weights.empty())
    printParagraph(os, "The weights are in " + run.weights + ", for " +
                           run.name + "_bind. Flash counts them too.");
  printParagraph(os, "Wrote " + formatCount(int64_t(run.files.size()), "file") +
                         " to " + run.folder + ". Start from " + run.name +
                         ".h.");
}

static json::Value convertLayer(const GeneratedLayer &layer, bool verbose) {
  json::Object row{{"name", toValidUtf8(layer.name)},
                   {"kernel", layer.kernel},
                   {"shape", json::Array(layer.shape)},
                   {"stage", layer.stage},
                   {"weights", layer.weightBytes},
                   {"parameters", layer.parameterBytes},
                   {"ram", layer.ramBytes},
                   {"instructions", layer.instructions}};
  json::Array loops;
  for (const auto &[kernel, counts] : layer.loops)
    loops.push_back(
        json::Object{{"kernel", kernel}, {"counts", json::Array(counts)}});
  if (verbose)
    row["loops"] = std::move(loops);
  return row;
}

json::Value crimp::toJSON(const GenerationSummary &run, bool verbose) {
  const Footprint &own = run.footprint;
  json::Array layers;
  for (const GeneratedLayer &layer : own.layers)
    layers.push_back(convertLayer(layer, verbose));
  json::Value tflm = nullptr;
  if (run.tflm)
    tflm = json::Object{{"device", run.tflm->device},
                        {"flash", run.tflm->codeBytes + run.tflm->modelBytes},
                        {"code", run.tflm->codeBytes},
                        {"arena", run.tflm->arenaBytes},
                        {"instructions", run.tflm->instructions}};
  return json::Object{
      {"input", toValidUtf8(run.input)},
      {"output", toValidUtf8(run.folder)},
      {"name", run.name},
      {"device", run.device},
      {"optimize", run.goal},
      {"files", json::Array(run.files)},
      {"weights_file",
       run.weights.empty() ? json::Value(nullptr) : toValidUtf8(run.weights)},
      {"flash", json::Object{{"total", own.getFlashBytes()},
                             {"code", own.codeBytes},
                             {"weights", own.weightBytes},
                             {"parameters", own.parameterBytes}}},
      {"ram", json::Object{{"total", own.getRamBytes()},
                           {"arena", own.arenaBytes},
                           {"state", own.stateBytes},
                           {"stack", own.stackBytes}}},
      {"instructions", own.instructions},
      {"layers", std::move(layers)},
      {"tflm", std::move(tflm)},
      {"lossy", run.lossy}};
}
