//===- Products.h - Convolutions and products, in blocks --------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_CRIMPTOLLVM_PRODUCTS_H
#define CRIMP_LIB_CONVERSION_CRIMPTOLLVM_PRODUCTS_H

#include "WindowedOp.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"

namespace crimp {

/// On a decode of packed weights: each slice of its result is fetched by
/// itself, into scratch memory that is longer by so many elements.
constexpr llvm::StringLiteral kPartMarginAttr = "part_margin";

/// How a product is cut up. Packed weights are in the order batch, block of
/// channels, group of the window, channel in the block, place in the group.
struct Blocking {
  /// Keeps the windows and one tile of weights within `scratchBytes`, if it
  /// can. `holdsWeights` is false if they can be read where they are.
  static Blocking choose(const WindowedOp &op,
                         const TileAndFusePassOptions &processor,
                         int64_t scratchBytes, bool holdsWeights);

  /// Whether the instruction takes bytes, which keep their zero point.
  bool multipliesBytes() const {
    return dot == DotProduct::Vnni || dot == DotProduct::AArch64;
  }

  DotProduct dot = DotProduct::None;
  /// The products that one instruction adds up for each channel.
  int64_t group = 1;
  /// The elements of a window, rounded up to whole groups.
  int64_t depth = 0;
  /// The channels in a vector, in a block, and in a tile of weights. A last
  /// block has the channels that are left, and is a tile of its own.
  int64_t lanes = 1, width = 1, tile = 1;
  /// The pixels of a block.
  int64_t rows = 1;
  /// That of the elements of a window, once it is copied.
  mlir::Type windowType;
  /// False if each window lies in the input just as it is multiplied.
  bool copiesWindows = true;
};

struct Product {
  WindowedOp op;
  Blocking blocking;
  /// A tensor of one axis; null if the weights must be packed at run time.
  mlir::Value packedWeights;
};

/// Packs each constant that only products read, and all in the same order.
void packWeights(mlir::ModuleOp module,
                 llvm::MutableArrayRef<Product> products);

/// Builds the loops, and returns their result.
mlir::Value tileProduct(const Product &product);

} // namespace crimp

#endif // CRIMP_LIB_CONVERSION_CRIMPTOLLVM_PRODUCTS_H
