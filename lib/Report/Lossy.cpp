//===- Lossy.cpp - Accuracy, as text --------------------------------------===//

#include "Lossy.h"

#include "Terminal.h"
#include "crimp/Report/Report.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace crimp;
using namespace llvm;

std::string crimp::formatAgreement(double share) {
  return formatv("{0:F1}%", share < 1 ? std::min(100 * share, 99.9) : 100.0);
}

std::string crimp::formatError(double share) {
  if (share > 0 && share < 1e-4)
    return "<0.01%";
  return formatv("{0:F2}%", 100 * share);
}

static std::string formatMagnitude(double value) {
  std::string text;
  raw_string_ostream(text) << format("%.3g", value);
  return text;
}

static void printMeasures(raw_ostream &os, const Fidelity &fidelity,
                          StringRef inputs, StringRef first, StringRef second) {
  printParagraph(os, "Measured on " + formatCount(fidelity.samples, inputs) +
                         " with " + fidelity.runtime + ":");
  Table table("lr");
  table.addRow({"Top-1 agreement", formatAgreement(fidelity.agreement)});
  table.addRow({"Output error, relative", formatError(fidelity.relativeError)});
  table.addRow(
      {"Output error, largest", formatMagnitude(fidelity.largestError)});
  table.addRow({"Cosine similarity", formatv("{0:F5}", fidelity.cosine)});
  if (const auto &accuracy = fidelity.accuracy) {
    table.addRow({"Accuracy " + first.str(), formatAgreement(accuracy->first)});
    table.addRow(
        {"Accuracy " + second.str(), formatAgreement(accuracy->second)});
  }
  table.print(os);
}

void crimp::printFidelity(raw_ostream &os, const Fidelity &fidelity) {
  printMeasures(os, fidelity, "input", "of A", "of B");
}

void crimp::printSweep(raw_ostream &os, const LossySummary &lossy) {
  if (lossy.sweep.empty())
    return;
  const Fidelity &first = lossy.sweep.front().fidelity;
  printParagraph(os, "Size against agreement, on " +
                         formatCount(first.samples, "held-back input") +
                         " with " + first.runtime + ":");
  Table table("rrrr");
  table.addRow({"Bytes", "Of lossless", "Top-1 agreement", "Output error"});
  for (const auto &[fileBytes, fidelity] : lossy.sweep)
    table.addRow({formatNumber(fileBytes),
                  formatShare(fileBytes, lossy.losslessBytes),
                  formatAgreement(fidelity.agreement),
                  formatError(fidelity.relativeError)});
  table.print(os);
}

static void printChanges(raw_ostream &os, const LossySummary &lossy) {
  std::string source = lossy.calibrationSamples
                           ? ", using " + formatCount(lossy.calibrationSamples,
                                                      "calibration input")
                           : "";
  printParagraph(os, "Lossy: the weights of " +
                         formatCount(lossy.changedTensors, "tensor") +
                         " (marked ~) were changed" + source + ".");
  os << "The lossless result would take "
     << formatCount(lossy.losslessBytes, "byte") << ".\n";
  if (lossy.fidelity)
    printMeasures(os, *lossy.fidelity, "held-back input", "before", "after");
  else
    os << "The effect on accuracy was not measured.\n";
}

/// One row for each precision of each operator.
static void printNarrowed(raw_ostream &os, const LossySummary &lossy) {
  std::map<std::pair<StringRef, StringRef>, std::pair<int64_t, NarrowedRow>>
      groups;
  for (const NarrowedRow &row : lossy.narrowed) {
    auto &[count, total] = groups[{row.consumer, row.precision}];
    ++count;
    total.plainBytes += row.plainBytes;
    total.storedBytes += row.storedBytes;
    total.error = std::max(total.error, row.error);
  }
  Table table("llrrrr");
  table.addRow(
      {"Narrowed for", "To", "Tensors", "Before", "After", "Worst error"});
  for (const auto &[key, group] : groups)
    table.addRow({abbreviate(key.first, 24), key.second.str(),
                  formatNumber(group.first),
                  formatNumber(group.second.plainBytes),
                  formatNumber(group.second.storedBytes),
                  formatError(group.second.error)});
  table.print(os);
  os << '\n';
  if (lossy.fidelity)
    printMeasures(os, *lossy.fidelity,
                  lossy.isOnNoise ? "made-up input" : "held-back input",
                  "before", "after");
  if (lossy.fidelity && lossy.isOnNoise)
    os << "Give --calibration to measure it on real ones.\n";
  if (!lossy.whyNotRun.empty())
    printParagraph(
        os, Twine(lossy.fidelity ? "Part of the" : "The") +
                " result was not run beside the original: " + lossy.whyNotRun);
}

void crimp::printLossy(raw_ostream &os, const LossySummary &lossy) {
  if (!lossy.narrowed.empty())
    printNarrowed(os, lossy);
  else if (lossy.changedTensors)
    printChanges(os, lossy);
  else
    printParagraph(os, "The lossless result, of " +
                           formatCount(lossy.losslessBytes, "byte") +
                           ", stands: no weight was changed.");
  if (!lossy.sweep.empty())
    printSweep(os << '\n', lossy);
}
