//===- Builder.cpp - Make layers without spelling them out ----------------===//

#include "crimp/Dialect/Layer/Internal/Builder.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

std::optional<Scale> Scale::get(double factor) {
  if (!std::isfinite(factor) || factor < 0)
    return std::nullopt;
  int shift = 0;
  int64_t multiplier = std::llround(std::ldexp(std::frexp(factor, &shift), 31));
  if (multiplier > INT32_MAX) {
    multiplier /= 2;
    ++shift;
  }
  if (shift > 31)
    return std::nullopt;
  return shift < -31 ? Scale() : Scale{int32_t(multiplier), shift};
}

SmallVector<int32_t> layer::getMultipliers(ArrayRef<Scale> scales) {
  return llvm::map_to_vector(scales, std::mem_fn(&Scale::multiplier));
}

SmallVector<int32_t> layer::getShifts(ArrayRef<Scale> scales) {
  return llvm::map_to_vector(scales, std::mem_fn(&Scale::shift));
}

Value layer::reshape(OpBuilder &builder, Location loc, Value tensor,
                     ArrayRef<int64_t> shape) {
  Value storage = getStorage(tensor);
  if (getShape(storage) == shape)
    return storage;
  return ReshapeOp::create(
      builder, loc, cast<RankedTensorType>(tensor.getType()).clone(shape),
      storage);
}

Value layer::broadcast(OpBuilder &builder, Location loc, Value tensor,
                       ArrayRef<int64_t> shape) {
  auto block =
      BlockAttr::get(builder.getContext(), shape, 0,
                     getBroadcastStrides(getShape(tensor), shape.size()), 0,
                     getStrides(shape));
  return CopyOp::create(builder, loc,
                        cast<RankedTensorType>(tensor.getType()).clone(shape),
                        tensor, builder.getArrayAttr(block), nullptr);
}

std::optional<Integers> layer::getBroadcastShape(Shape a, Shape b) {
  Integers shape(a.size() < b.size() ? b : a);
  for (auto [size, first, second] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(a), llvm::reverse(b))) {
    if (first != second && std::min(first, second) != 1)
      return std::nullopt;
    size = std::max(first, second);
  }
  return shape;
}

Walk Walk::transpose(Shape order) const {
  Walk walk = get({}, {}, first);
  for (int64_t axis : order) {
    walk.sizes.push_back(sizes[axis]);
    walk.strides.push_back(strides[axis]);
  }
  return walk;
}

Walk Walk::slice(size_t axis, int64_t start, int64_t count,
                 int64_t step) const {
  Walk walk = *this;
  walk.first += start * strides[axis];
  walk.sizes[axis] = count;
  walk.strides[axis] *= count > 1 ? step : 1;
  return walk;
}

std::vector<uint8_t> Walk::apply(ArrayRef<uint8_t> bytes,
                                 size_t elementBytes) const {
  std::vector<uint8_t> result;
  for (int64_t i = 0, count = llvm::product_of(sizes); i < count; ++i) {
    int64_t place = first;
    for (int64_t axis = int64_t(sizes.size()), rest = i; axis-- > 0;
         rest /= sizes[axis])
      place += rest % sizes[axis] * strides[axis];
    llvm::append_range(result, bytes.slice(place * elementBytes, elementBytes));
  }
  return result;
}

static RankedTensorType getTypeLike(Value tensor, Shape shape) {
  return RankedTensorType::get(shape, getElementTypeOrSelf(tensor));
}

Type LayerBuilder::getEmptyType() const {
  return RankedTensorType::get({0}, builder.getI8Type());
}

RangeAttr LayerBuilder::getFullRange(int32_t inputZero,
                                     int32_t outputZero) const {
  return RangeAttr::get(getContext(), inputZero, outputZero, -128, 127);
}

Value LayerBuilder::createConstant(Type element, Shape shape,
                                   std::vector<uint8_t> bytes) {
  return create<ConstantOp>(
      RankedTensorType::get(shape, element),
      buffers.getOrCreate(loc, "constant", std::move(bytes), 16), RecordAttr());
}

Value LayerBuilder::createScalar(Value like, double value) {
  std::vector<uint8_t> bytes = holdsFloats(like)
                                   ? toBytes<float>(float(value))
                                   : toBytes<int32_t>(int32_t(value));
  bytes.resize(getElementBytes(like));
  return createConstant(getElementTypeOrSelf(like), {}, std::move(bytes));
}

Value LayerBuilder::reshape(Value tensor, Shape shape) {
  return getShape(tensor) == shape
             ? tensor
             : layer::reshape(builder, loc, tensor, shape);
}

Value LayerBuilder::broadcast(Value tensor, Shape shape) {
  return layer::broadcast(builder, loc, tensor, shape);
}

Value LayerBuilder::gather(Value tensor, const Walk &walk) {
  return assemble(walk.sizes, Part{tensor, walk, Walk(walk.sizes)});
}

Value LayerBuilder::assemble(Shape shape, ArrayRef<Part> parts,
                             std::optional<int32_t> fillByte) {
  SmallVector<Attribute> blocks;
  for (const auto &[tensor, from, to] : parts)
    blocks.push_back(BlockAttr::get(getContext(), from.sizes, from.first,
                                    from.strides, to.first, to.strides));
  return create<CopyOp>(getTypeLike(parts.front().tensor, shape),
                        llvm::map_to_vector(parts, std::mem_fn(&Part::tensor)),
                        builder.getArrayAttr(blocks),
                        fillByte ? builder.getSI32IntegerAttr(*fillByte)
                                 : nullptr);
}

Value LayerBuilder::join(ValueRange parts, size_t axis) {
  Integers shape(getShape(parts.front()));
  for (Value part : parts.drop_front())
    shape[axis] += getShape(part)[axis];
  SmallVector<Part, 1> placed;
  int64_t start = 0;
  for (Value part : parts) {
    placed.push_back({part, Walk(getShape(part)),
                      Walk(shape).slice(axis, start, getShape(part)[axis])});
    start += getShape(part)[axis];
  }
  return assemble(shape, placed);
}

Value LayerBuilder::pad(Value tensor, Shape before, Shape shape,
                        ArrayRef<uint8_t> value) {
  Walk inside(shape);
  for (auto [axis, size] : llvm::enumerate(getShape(tensor)))
    inside = inside.slice(axis, before[axis], size);
  const Part whole = {tensor, Walk(getShape(tensor)), inside};
  if (llvm::all_equal(value))
    return assemble(shape, whole, llvm::SignExtend32<8>(value.front()));
  const Part margins = {createConstant(getElementTypeOrSelf(tensor), {}, value),
                        Walk::get(shape, Integers(shape.size()), 0),
                        Walk(shape)};
  return assemble(shape, {margins, whole});
}

BinaryOp LayerBuilder::combine(BinaryKind kind, Value a, Value b,
                               Limits limits) {
  auto type = getTypeLike(a, *getBroadcastShape(getShape(a), getShape(b)));
  const std::array<int32_t, 3> noScales = {};
  return create<BinaryOp>(
      kind >= BinaryKind::Equal ? type.clone(builder.getI1Type()) : type, kind,
      a, b, getFullRange(), 0, ArrayRef(noScales), ArrayRef(noScales),
      builder.getDenseF32ArrayAttr(limits));
}

BinaryOp LayerBuilder::combineScaled(BinaryKind kind, Value a, Value b,
                                     RangeAttr range, int32_t bZero,
                                     std::array<Scale, 3> scales,
                                     Limits limits) {
  BinaryOp op = combine(kind, a, b, limits);
  op.setRangeAttr(range);
  op.setBZero(bZero);
  op.setMultipliers(getMultipliers(scales));
  op.setShifts(getShifts(scales));
  if (holdsIntegers(a, 8) && kind <= BinaryKind::Minimum)
    op.removeLimitsAttr();
  else
    op.setScaled(kind != BinaryKind::Maximum && kind != BinaryKind::Minimum);
  return op;
}

Value LayerBuilder::clamp(Value tensor, Limits limits) {
  return combine(BinaryKind::Maximum, createScalar(tensor, limits[0]), tensor,
                 limits);
}

Value LayerBuilder::isolateAxes(Value tensor, ArrayRef<bool> isReduced) {
  // Axes of one element are left out, since they may stand anywhere.
  Integers reduced, kept;
  int64_t outer = 1, terms = 1;
  bool areAdjacent = true;
  for (auto [axis, size] : llvm::enumerate(getShape(tensor))) {
    if (size == 1)
      continue;
    if (isReduced[axis]) {
      areAdjacent &=
          reduced.empty() || kept.empty() || kept.back() < reduced.back();
      terms *= size;
    } else {
      outer *= reduced.empty() ? size : 1;
    }
    (isReduced[axis] ? reduced : kept).push_back(int64_t(axis));
  }
  if (!areAdjacent) {
    llvm::append_range(reduced, kept);
    tensor = gather(tensor, Walk(getShape(tensor)).transpose(reduced));
    outer = 1;
  }
  return reshape(tensor,
                 {outer, terms, getElementCount(tensor) / outer / terms});
}

Value LayerBuilder::reduce(ReduceKind kind, Value tensor, Scale scale) {
  auto type = getTypeLike(tensor, {getShape(tensor)[0], getShape(tensor)[2]});
  return create<ReduceOp>(kind >= ReduceKind::PlaceOfLargest
                              ? type.clone(builder.getI32Type())
                              : type,
                          kind, tensor, scale.multiplier, scale.shift);
}

Value LayerBuilder::createVariable(Value initial) {
  Value variable = create<VariableOp>(initial.getType());
  store(initial, variable);
  return variable;
}

void LayerBuilder::store(Value tensor, Value variable, Value starts) {
  const Walk from(starts ? getShape(tensor) : Shape(getElementCount(tensor)));
  create<StoreOp>(
      getEmptyType(), tensor, variable, starts,
      BlockAttr::get(getContext(), from.sizes, 0, from.strides, 0,
                     starts ? getStrides(getShape(variable)) : from.strides));
}

void LayerBuilder::fillRegion(Region &region, function_ref<void()> fill) {
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&region);
  fill();
}

void layer::eraseAllBut(func::FuncOp model) {
  DenseSet<StringRef> used;
  const SmallVector<Operation *> ops = collect<Operation *>(model);
  for (Operation *op : llvm::reverse(ops)) {
    if (isOpTriviallyDead(op) || (isa<ConstantOp>(op) && op->use_empty()))
      op->erase();
    else if (auto constant = dyn_cast<ConstantOp>(op))
      used.insert(constant.getBuffer());
  }
  for (Operation &op : llvm::make_early_inc_range(*model->getBlock()))
    if (auto buffer = dyn_cast<BufferOp>(op);
        buffer ? !used.contains(buffer.getSymName()) : &op != model)
      op.erase();
}

bool layer::canSpreadWeights(Upsampling y, Upsampling x) {
  constexpr int64_t mostGrowth = 256;
  return y.stride * y.getTaps() * x.stride * x.getTaps() <=
         mostGrowth * y.size * x.size;
}

std::vector<uint8_t> layer::spreadWeights(ArrayRef<uint8_t> weights,
                                          size_t channels, Upsampling y,
                                          Upsampling x) {
  const size_t run = weights.size() / (channels * y.size * x.size);
  const int64_t taps = y.getTaps() * x.getTaps();
  std::vector<uint8_t> spread(y.stride * x.stride * channels * taps * run);
  for (size_t i = 0; i < weights.size() / run; ++i) {
    const int64_t row = int64_t(i) / x.size % y.size,
                  column = int64_t(i) % x.size;
    const size_t phase = (row % y.stride * x.stride) + (column % x.stride);
    // Later weights meet earlier inputs.
    const size_t tap =
        taps - 1 - ((row / y.stride * x.getTaps()) + (column / x.stride));
    const size_t channel = (phase * channels) + (i / (y.size * x.size));
    llvm::copy(weights.slice(i * run, run),
               &spread[((channel * taps) + tap) * run]);
  }
  return spread;
}

Value layer::interleave(LayerBuilder &builder, Value image, Upsampling y,
                        Upsampling x) {
  Shape in = getShape(image);
  const int64_t channels = in[3] / y.stride / x.stride;
  const Integers whole = {in[0], in[1] * y.stride, in[2] * x.stride, channels};
  if (channels != in[3])
    image = builder.gather(
        image, Walk({in[0], in[1], in[2], y.stride, x.stride, channels})
                   .transpose({0, 1, 3, 2, 4, 5}));
  image = builder.reshape(image, whole);
  if (whole[1] == y.outputs && whole[2] == x.outputs)
    return image;
  return builder.gather(image, Walk(whole)
                                   .slice(1, y.padding % y.stride, y.outputs)
                                   .slice(2, x.padding % x.stride, x.outputs));
}
