//===- Pieces.h - What the text reports of models share ---------*- C++ -*-===//

#ifndef CRIMP_LIB_REPORT_PIECES_H
#define CRIMP_LIB_REPORT_PIECES_H

#include "Terminal.h"
#include "crimp/Report/Summary.h"

namespace crimp {

/// Such as "7", or "1:7" outside the main graph.
std::string formatIndex(const TensorRow &row);
std::string formatName(const TensorRow &row, const NameShortener &names,
                       size_t columns);
std::string formatCodec(const TensorRow &row);
std::string formatSlowdown(double slowdown);

struct TensorTotal {
  explicit TensorTotal(llvm::ArrayRef<const TensorRow *> rows);
  int64_t count, plain = 0, stored = 0;
};

/// How many of `rows` a short table shows. One more row sums up the rest.
size_t countShown(size_t rows);

/// Adds a row of both figures, their difference and its share.
void addComparison(Table &table, llvm::StringRef label, int64_t a, int64_t b);
/// Adds such rows for the arena and the time.
void addRunningCosts(Table &table, const ModelSummary &a,
                     const ModelSummary &b);

void printArenaNotes(llvm::raw_ostream &os, const ArenaSummary &arena);
void printRuntimes(llvm::raw_ostream &os, const ModelSummary &model);

} // namespace crimp

#endif // CRIMP_LIB_REPORT_PIECES_H
