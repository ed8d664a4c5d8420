//===- PackWeights.cpp - Constant weights in the order of use -------------===//

#include "Products.h"
#include "crimp/Codec/Internal/Reorder.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace crimp;

/// How far apart the weights of two neighbouring steps of `loop` are.
static int64_t getStride(const WindowedOp &op, unsigned loop) {
  unsigned axis = *op.getMap(1).getResultPosition(
      getAffineDimExpr(loop, op.op->getContext()));
  return computeStrides(getTensorType(op.getWeights().get()).getShape())[axis];
}

static std::vector<uint8_t> pack(ArrayRef<uint8_t> bytes,
                                 const Product &product) {
  const WindowedOp &op = product.op;
  const Blocking &blocking = product.blocking;
  int64_t size = getElementBytes(op.getWeights().get().getType());
  int64_t channels = op.getChannels(), window = op.count(op.windowLoops);
  int64_t batchStride =
      op.batchLoops.empty() ? 0 : getStride(op, op.batchLoops.front());
  int64_t channelStride = getStride(op, op.channelLoop);
  int64_t windowStride = getStride(op, op.windowLoops.back());

  std::vector<uint8_t> packed(op.count(op.batchLoops) * channels *
                              blocking.depth * size);
  for (int64_t row = 0; row < op.count(op.batchLoops) * channels; ++row) {
    int64_t channel = row % channels, lane = channel % blocking.width;
    int64_t width = std::min(blocking.width, channels - (channel - lane));
    for (int64_t step = 0; step < blocking.depth; ++step) {
      // Padding meets zeros. Repeating a weight keeps to the codec's values.
      int64_t from = (row / channels * batchStride) +
                     (channel * channelStride) +
                     (std::min(step, window - 1) * windowStride);
      int64_t place = step % blocking.group;
      int64_t to = ((row - lane) * blocking.depth) + ((step - place) * width) +
                   (lane * blocking.group) + place;
      std::copy_n(&bytes[from * size], size, &packed[to * size]);
    }
  }
  return packed;
}

static DecodedTensor getDecoded(Value value) {
  return value.getDefiningOp<DecodeOp>().getTensor(
      cast<OpResult>(value).getResultNumber());
}

/// The constant that holds the elements of `value`, or their stream.
static ConstantOp getStored(Value value) {
  if (value.getDefiningOp<DecodeOp>())
    value = getDecoded(value).stream;
  return value.getDefiningOp<ConstantOp>();
}

namespace {
class Packer {
public:
  explicit Packer(ModuleOp module) : buffers(module) {}

  /// Null for what `convert-crimp-to-memref` will refuse with its cause.
  Value createPacked(const Product &product) {
    Value weights = product.op.getWeights().get();
    OpBuilder builder(weights.getDefiningOp());
    RankedTensorType type = getTensorType(weights).clone(
        {product.op.count(product.op.batchLoops) * product.op.getChannels() *
         product.blocking.depth});
    ConstantOp stored = getStored(weights);
    BufferOp buffer = buffers.lookup(stored);
    if (stored.getOpaque() || buffer.getKey() || buffer.getIsMutable())
      return nullptr;
    if (stored.getResult() != weights)
      return createDecode(builder, product, type);
    return ConstantOp::create(builder, weights.getLoc(), type,
                              store(buffer, pack(buffer.getBytes(), product)),
                              getRecord(weights));
  }

private:
  BufferOp store(BufferOp like, std::vector<uint8_t> bytes) {
    return buffers.getOrCreate(like.getLoc(), "packed", std::move(bytes),
                               int64_t(like.getAlignment()));
  }

  Value createBytes(OpBuilder &builder, Value like,
                    std::vector<uint8_t> bytes) {
    RankedTensorType type = RankedTensorType::get(
        int64_t(bytes.size()), builder.getIntegerType(8, false));
    BufferOp buffer = buffers.lookup(like.getDefiningOp<ConstantOp>());
    return ConstantOp::create(builder, like.getLoc(), type,
                              store(buffer, std::move(bytes)), getRecord(like));
  }

  llvm::Expected<Encoded> encode(const DecodedTensor &tensor,
                                 const Product &product) {
    llvm::Expected<std::vector<uint8_t>> plain = buffers.evaluate(tensor);
    if (!plain)
      return plain.takeError();
    std::vector<uint8_t> packed = pack(*plain, product);
    auto view =
        [size = size_t(getElementBytes(tensor.type))](ArrayRef<uint8_t> bytes) {
          return TensorView{bytes, {bytes.size() / size, size, 1, 0, {}}};
        };
    return encodeAlike(*buffers.getBytes(tensor.stream),
                       *buffers.getBytes(tensor.ancillary), view(*plain),
                       view(packed));
  }

  Value createDecode(OpBuilder &builder, const Product &product,
                     RankedTensorType type) {
    Value weights = product.op.getWeights().get();
    DecodedTensor tensor = getDecoded(weights);
    if (tensor.channels != ChannelsAttr::getSingle(builder.getContext()))
      return nullptr;
    std::optional<Encoded> encoded =
        llvm::expectedToOptional(encode(tensor, product));
    if (!encoded)
      return nullptr;
    auto granule = int64_t(runtime::getGranule(
        {encoded->ancillary.data(), encoded->ancillary.size()}));
    tensor.stream =
        createBytes(builder, tensor.stream, std::move(encoded->stream));
    tensor.ancillary =
        createBytes(builder, tensor.ancillary, std::move(encoded->ancillary));
    tensor.type = type;
    auto decode = DecodeOp::create(builder, weights.getLoc(), ArrayRef(tensor));

    const Blocking &blocking = product.blocking;
    int64_t tile = blocking.tile * blocking.depth;
    int64_t batch = product.op.getChannels() * blocking.depth;
    if (granule != 0) {
      int64_t margin =
          tile % granule == 0 && batch % granule == 0 ? 0 : 2 * granule;
      if (tile + margin < type.getNumElements())
        decode->setAttr(kPartMarginAttr, builder.getI64IntegerAttr(margin));
    }
    return decode.getResult(0);
  }

  BufferTable buffers;
};
} // namespace

void crimp::packWeights(ModuleOp module, MutableArrayRef<Product> products) {
  // A reader that needs another order would have the bytes stored twice.
  DenseMap<Attribute, size_t> otherReaders;
  module.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (ConstantOp stored = getStored(operand); stored && !isa<DecodeOp>(op))
        ++otherReaders[stored.getBufferAttr()];
  });
  using Order = std::tuple<Type, AffineMap, int64_t, int64_t>;
  DenseMap<Attribute, Order> orders;
  for (const auto &[op, blocking, packed] : products) {
    Value weights = op.getWeights().get();
    Order order{weights.getType(), op.getMap(1), blocking.width,
                blocking.group};
    if (ConstantOp stored = getStored(weights);
        stored &&
        orders.try_emplace(stored.getBufferAttr(), order).first->second ==
            order)
      --otherReaders[stored.getBufferAttr()];
  }

  Packer packer(module);
  for (Product &product : products)
    if (ConstantOp stored = getStored(product.op.getWeights().get());
        stored && otherReaders[stored.getBufferAttr()] == 0)
      product.packedWeights = packer.createPacked(product);
}
