//===- Pieces.h - What the reports of models share --------------*- C++ -*-===//

#ifndef CRIMP_LIB_REPORT_PIECES_H
#define CRIMP_LIB_REPORT_PIECES_H

#include "Terminal.h"
#include "crimp/Report/Summary.h"
#include "llvm/Support/JSON.h"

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

/// Tensors from the largest down, of which a short table shows the first. One
/// more row sums up the rest.
class Ranking {
public:
  Ranking(std::vector<const TensorRow *> tensors, int64_t TensorRow::*size,
          bool showsAll = false);

  llvm::ArrayRef<const TensorRow *> getShown() const {
    return llvm::ArrayRef(rows).take_front(shown);
  }
  llvm::ArrayRef<const TensorRow *> getFolded() const {
    return llvm::ArrayRef(rows).drop_front(shown);
  }
  NameShortener learnNames() const;

private:
  std::vector<const TensorRow *> rows;
  size_t shown;
};

/// Adds a row of both figures, their difference and its share.
void addComparison(Table &table, llvm::StringRef label, int64_t a, int64_t b);
/// Adds such rows for the arena and the time.
void addRunningCosts(Table &table, const ModelSummary &a,
                     const ModelSummary &b);

void printArenaNotes(llvm::raw_ostream &os, const ArenaSummary &arena);
void printRuntimes(llvm::raw_ostream &os, const ModelSummary &model);

llvm::json::Array convertFiles(llvm::ArrayRef<FileSize> files);

} // namespace crimp

#endif // CRIMP_LIB_REPORT_PIECES_H
