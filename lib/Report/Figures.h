//===- Figures.h - What every form of report derives ------------*- C++ -*-===//

#ifndef CRIMP_LIB_REPORT_FIGURES_H
#define CRIMP_LIB_REPORT_FIGURES_H

#include "crimp/Report/Summary.h"
#include "llvm/ADT/StringRef.h"

namespace crimp {

inline constexpr ByteKind allByteKinds[] = {
    ByteKind::Weights, ByteKind::Tables,    ByteKind::Quantization,
    ByteKind::Names,   ByteKind::Structure, ByteKind::Padding,
    ByteKind::Opaque};

llvm::StringRef getName(ByteKind kind);
int64_t countBytes(const ModelSummary &model, ByteKind kind);

/// What `after` registers and `before` does not, in sorted order.
std::vector<std::string> findNewRegistrations(const ModelSummary &before,
                                              const ModelSummary &after);

/// The tensors at one subgraph and index of two models. One may be null.
struct TensorChange {
  const TensorRow *a = nullptr;
  const TensorRow *b = nullptr;

  /// The one to name the pair by, since a model may have been stripped.
  const TensorRow &getNamed() const {
    return !b || (a && !a->name.empty()) ? *a : *b;
  }
  int64_t getGrowth() const {
    return (b ? b->storedBytes : 0) - (a ? a->storedBytes : 0);
  }
};

/// The pairs that differ in type, codec or size, by subgraph and index.
std::vector<TensorChange> findChangedTensors(const ModelSummary &a,
                                             const ModelSummary &b);

} // namespace crimp

#endif // CRIMP_LIB_REPORT_FIGURES_H
