//===- TileBuilder.h - The loops and tiles of a windowed op -----*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_CRIMPTOLLVM_TILEBUILDER_H
#define CRIMP_LIB_CONVERSION_CRIMPTOLLVM_TILEBUILDER_H

#include "WindowedOp.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"

namespace crimp {

/// On each loop that tiling makes, so that a nest can be outlined as a whole.
constexpr llvm::StringLiteral kTileLoopAttr = "tile_loop";

/// A value for each loop of a windowed op.
using Point = llvm::SmallVector<mlir::OpFoldResult>;

/// Builds on tensors, directly before the last op that is fused. A tile is some
/// neighbouring channels of one pixel, as a tensor of one axis.
class TileBuilder : public mlir::ImplicitLocOpBuilder {
public:
  explicit TileBuilder(const WindowedOp &target);

  using Values = llvm::SmallVector<mlir::Value>;
  Values loop(int64_t count, mlir::ValueRange carried,
              llvm::function_ref<Values(mlir::Value, mlir::ValueRange)> body);
  mlir::Value
  loop(int64_t count, mlir::Value carried,
       llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)> body);
  /// A nest over `loops` of the op. Each sets its entry of `point`.
  mlir::Value nest(llvm::ArrayRef<unsigned> loops, Point &point,
                   mlir::Value carried,
                   llvm::function_ref<mlir::Value(mlir::Value)> body);

  mlir::Value index(mlir::OpFoldResult value);
  mlir::Value index(int64_t value) { return index(getIndexAttr(value)); }
  /// `base + count * step`
  mlir::Value advance(mlir::OpFoldResult base, mlir::OpFoldResult count,
                      int64_t step);
  Point getOrigin() { return Point(target.ranges.size(), getIndexAttr(0)); }
  /// Sets the entries of `loops` to their combination number `number`.
  void delinearize(mlir::Value number, llvm::ArrayRef<unsigned> loops,
                   Point &point);

  mlir::Value makeEmpty(llvm::ArrayRef<int64_t> shape, mlir::Type element);
  /// The `count` elements from `start` on, along `axis` or else the last one.
  mlir::Value slice(mlir::Value tensor,
                    llvm::ArrayRef<mlir::OpFoldResult> start, int64_t count,
                    std::optional<unsigned> axis = std::nullopt);
  mlir::Value insert(mlir::Value tile, mlir::Value tensor,
                     llvm::ArrayRef<mlir::OpFoldResult> start);
  /// Where `operand` is read at `point`.
  Point locate(unsigned operand, const Point &point);

  /// Gives `use` some channels of one pixel of the input: as a tile, or as the
  /// one value that they all have if they are padding. It gives a value of
  /// `type`.
  mlir::Value readInput(const Point &point, int64_t count, mlir::Type type,
                        llvm::function_ref<mlir::Value(mlir::Value)> use);

  /// An elementwise op over tiles and scalars, vectorized if that is possible.
  mlir::Value map(mlir::ValueRange inputs, mlir::Value destination,
                  llvm::function_ref<mlir::Value(mlir::ValueRange)> body);

  /// What the sums of `count` channels start from.
  mlir::Value readInit(const Point &point, int64_t count);
  /// Applies the epilogue to a tile of sums, and puts it in `result`.
  mlir::Value finish(const Point &point, mlir::Value sums, mlir::Value result);

protected:
  const WindowedOp &target;

private:
  Point locateResult(const Point &point);
  mlir::Value tile(mlir::linalg::LinalgOp op, const Point &start,
                   mlir::Value whole, mlir::Value part,
                   mlir::Value destination);
};

/// Builds the loops of a depthwise convolution or a pool, and returns their
/// result.
mlir::Value tileChannelwise(const WindowedOp &op, unsigned vectorBits);

} // namespace crimp

#endif // CRIMP_LIB_CONVERSION_CRIMPTOLLVM_TILEBUILDER_H
