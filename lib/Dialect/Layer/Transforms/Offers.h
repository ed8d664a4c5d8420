//===- Offers.h - The ways to compute each layer ----------------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_OFFERS_H
#define CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_OFFERS_H

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"
#include "crimp/Dialect/Layer/Internal/Schedule.h"

namespace crimp::layer {

/// A share of the time is worth this much of the same share of flash or RAM.
constexpr double kWorthOfTime = 0.2;

struct Offer {
  Form form;
  /// Of its weights, parameters and call, but not of code or a shared table.
  int64_t flashBytes = 0;
  int64_t scratchBytes = 0;
  double instructions = 0;
  bool writesInOrder = true;
  /// Huffman only: an index into `Offers::tables`.
  std::optional<size_t> table = std::nullopt;
  /// The part of that table that it is to pay for while plans are compared.
  double tableShare = 0;
};

struct Offers {
  struct Table {
    unsigned rootWidth;
    int64_t bytes;
  };
  /// For each step: alone in its stage, and then streamed.
  std::vector<std::array<llvm::SmallVector<Offer, 1>, 2>> ofStep;
  std::vector<Table> tables;

  /// Each convolution must name its plain kernel.
  static Offers make(llvm::ArrayRef<mlir::Operation *> steps,
                     const BufferTable &buffers, Goal goal);
};

} // namespace crimp::layer

#endif // CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_OFFERS_H
