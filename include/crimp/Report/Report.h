//===- Report.h - Summaries as text, JSON and HTML --------------*- C++ -*-===//

#ifndef CRIMP_REPORT_REPORT_H
#define CRIMP_REPORT_REPORT_H

#include "crimp/Report/Summary.h"
#include "llvm/Support/JSON.h"

namespace crimp {

void printInspection(llvm::raw_ostream &os, const ModelSummary &model);
void printPack(llvm::raw_ostream &os, const PackSummary &run);
void printCompilation(llvm::raw_ostream &os, const CompileSummary &run);
void printDiff(llvm::raw_ostream &os, const ModelSummary &a,
               const ModelSummary &b);
/// The table holds only the largest tensors unless `verbose` is set.
void printCompression(llvm::raw_ostream &os, const CompressionSummary &run,
                      bool verbose);
void printFidelity(llvm::raw_ostream &os, const Fidelity &fidelity);
/// Only the table of size against agreement, which `printCompression` includes.
void printSweep(llvm::raw_ostream &os, const LossySummary &lossy);

llvm::json::Value toJSON(const ModelSummary &model);
llvm::json::Value toJSON(const PackSummary &run);
llvm::json::Value toJSON(const CompressionSummary &run);
llvm::json::Value toJSON(const CompileSummary &run);
llvm::json::Value toJSON(const Fidelity &fidelity);
llvm::json::Value toJSON(const LossySummary &lossy);
llvm::json::Value diffToJSON(const ModelSummary &a, const ModelSummary &b);
/// Indented, with escapes for whatever a terminal would act on.
void printJson(llvm::raw_ostream &os, const llvm::json::Value &value);

/// One self-contained page: a treemap of the file, and the arena over time.
void printHtml(llvm::raw_ostream &os, const ModelSummary &model);
/// The page of the output, with what `--lossy` changed and any sweep's curve.
void printHtml(llvm::raw_ostream &os, const CompressionSummary &run);

/// `text` with control characters and broken UTF-8 made harmless.
std::string escapeForTerminal(llvm::StringRef text);
/// The same for each line of `text`.
std::string escapeLinesForTerminal(llvm::StringRef text);

} // namespace crimp

#endif // CRIMP_REPORT_REPORT_H
