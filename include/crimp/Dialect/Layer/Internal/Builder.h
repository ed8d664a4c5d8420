//===- Builder.h - Make layers without spelling them out --------*- C++ -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_BUILDER_H
#define CRIMP_DIALECT_LAYER_INTERNAL_BUILDER_H

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Layer/Internal/Layer.h"
#include "mlir/IR/Builders.h"

namespace crimp::layer {

using Integers = llvm::SmallVector<int64_t>;
using Shape = llvm::ArrayRef<int64_t>;

/// `multiplier * 2^(shift - 31)`.
struct Scale {
  int32_t multiplier = 0;
  int32_t shift = 0;

  /// Nothing unless `factor` is from 0 to below 2^31.
  static std::optional<Scale> get(double factor);
  int32_t apply(int32_t value) const {
    return rescale(value, multiplier, shift);
  }
};

llvm::SmallVector<int32_t> getMultipliers(llvm::ArrayRef<Scale> scales);
llvm::SmallVector<int32_t> getShifts(llvm::ArrayRef<Scale> scales);

/// Makes no op where the shape is the same.
mlir::Value reshape(mlir::OpBuilder &builder, mlir::Location loc,
                    mlir::Value tensor, Shape shape);
/// A copy of all of `tensor`, repeated along the axes in which `shape` is
/// larger.
mlir::Value broadcast(mlir::OpBuilder &builder, mlir::Location loc,
                      mlir::Value tensor, Shape shape);

/// Nothing unless the two agree, by NumPy's rule.
std::optional<Integers> getBroadcastShape(Shape a, Shape b);

template <typename T>
std::vector<uint8_t> toBytes(llvm::ArrayRef<T> values) {
  const auto *bytes = reinterpret_cast<const uint8_t *>(values.data());
  return {bytes, bytes + (sizeof(T) * values.size())};
}

/// The elements of `shape` that a walk by `sizes` and `strides` meets.
struct Walk {
  Integers sizes;
  Integers strides;
  int64_t first = 0;

  /// All of `shape`, in order.
  explicit Walk(Shape shape) : sizes(shape), strides(getStrides(shape)) {}
  Walk() = default;
  static Walk get(Shape sizes, Shape strides, int64_t first) {
    Walk walk(sizes);
    walk.strides.assign(strides);
    walk.first = first;
    return walk;
  }

  /// Axis `i` becomes what was `order[i]`.
  Walk transpose(Shape order) const;
  /// Keeps `count` places of `axis`, `step` apart.
  Walk slice(size_t axis, int64_t start, int64_t count, int64_t step = 1) const;
  /// Does at once to constant `bytes` what a copy would.
  std::vector<uint8_t> apply(llvm::ArrayRef<uint8_t> bytes,
                             size_t elementBytes) const;
};

/// What the front ends share. Each op gets `loc`.
class LayerBuilder {
public:
  LayerBuilder(mlir::OpBuilder &builder, BufferTable &buffers,
               mlir::Location loc)
      : builder(builder), buffers(buffers), loc(loc) {}

  template <typename Op, typename... Arguments>
  Op create(Arguments &&...arguments) {
    return Op::create(builder, loc, std::forward<Arguments>(arguments)...);
  }
  mlir::MLIRContext *getContext() const { return loc.getContext(); }
  /// The result of a layer that has none.
  mlir::Type getEmptyType() const;
  RangeAttr getFullRange(int32_t inputZero = 0, int32_t outputZero = 0) const;

  mlir::Value createConstant(mlir::Type element, Shape shape,
                             std::vector<uint8_t> bytes);
  /// Of the element type of `like`.
  mlir::Value createScalar(mlir::Value like, double value);

  mlir::Value reshape(mlir::Value tensor, Shape shape);
  mlir::Value broadcast(mlir::Value tensor, Shape shape);
  /// A tensor of the elements that `walk` meets.
  mlir::Value gather(mlir::Value tensor, const Walk &walk);
  /// A tensor of `shape` that has each part where its walk leads. The two walks
  /// of a part have the same sizes.
  struct Part {
    mlir::Value tensor;
    Walk from;
    Walk to;
  };
  mlir::Value assemble(Shape shape, llvm::ArrayRef<Part> parts,
                       std::optional<int32_t> fillByte = std::nullopt);
  /// The parts differ only along `axis`.
  mlir::Value join(mlir::ValueRange parts, size_t axis);
  /// Surrounds `tensor` with the one element of `value`, starting `before` it.
  mlir::Value pad(mlir::Value tensor, Shape before, Shape shape,
                  llvm::ArrayRef<uint8_t> value);

  /// Of floats, or of integers that stand for themselves.
  BinaryOp combine(BinaryKind kind, mlir::Value a, mlir::Value b,
                   Limits limits = kNoLimits);
  /// Of quantized integers.
  BinaryOp combineScaled(BinaryKind kind, mlir::Value a, mlir::Value b,
                         RangeAttr range, int32_t bZero,
                         std::array<Scale, 3> scales, Limits limits);
  mlir::Value clamp(mlir::Value tensor, Limits limits);
  /// Gives `tensor` the axes outer x terms x inner, with those that `isReduced`
  /// in the middle.
  mlir::Value isolateAxes(mlir::Value tensor, llvm::ArrayRef<bool> isReduced);
  /// `tensor` has three axes.
  mlir::Value reduce(ReduceKind kind, mlir::Value tensor, Scale scale = {});

  /// A variable that starts as a copy of `initial`.
  mlir::Value createVariable(mlir::Value initial);
  /// Copies all of `tensor`; with `starts`, to that place in a larger variable.
  void store(mlir::Value tensor, mlir::Value variable,
             mlir::Value starts = nullptr);
  /// Runs `fill` with the builder in a new block of `region`.
  void fillRegion(mlir::Region &region, llvm::function_ref<void()> fill);

  mlir::OpBuilder &builder;
  BufferTable &buffers;
  mlir::Location loc;
};

/// Leaves in its module only `model`, without its unused ops, and the buffers
/// that it reads.
void eraseAllBut(mlir::func::FuncOp model);

/// A transposed convolution is an ordinary one that makes all the outputs of a
/// stride at once, as channels. This is one axis of that.
struct Upsampling {
  int64_t size;
  int64_t stride;
  /// Before the first output that is kept.
  int64_t padding;
  int64_t outputs;

  int64_t getTaps() const { return llvm::divideCeil(size, stride); }
  /// The outputs of the ordinary convolution.
  int64_t getPositions() const {
    return llvm::divideCeil((padding % stride) + outputs, stride);
  }
  /// `padding` must be below `size`.
  AxisAttr getWindow(mlir::MLIRContext *context) const {
    return AxisAttr::get(context, getTaps(), 1, 1,
                         getTaps() - 1 - (padding / stride));
  }
};
/// A stride beyond the filter adds weights of 0, which no file has paid for.
bool canSpreadWeights(Upsampling y, Upsampling x);
constexpr llvm::StringLiteral kSpreadRefusal =
    "has strides that would make its weights over 256 times as large";
/// From channels x height x width x inputs to that convolution's weights.
std::vector<uint8_t> spreadWeights(llvm::ArrayRef<uint8_t> weights,
                                   size_t channels, Upsampling y, Upsampling x);
/// From that convolution's result to the transposed one's.
mlir::Value interleave(LayerBuilder &builder, mlir::Value image, Upsampling y,
                       Upsampling x);

} // namespace crimp::layer

#endif // CRIMP_DIALECT_LAYER_INTERNAL_BUILDER_H
