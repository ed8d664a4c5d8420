//===- FuseDecodes.cpp - Let each layer decode its own weights ------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Layer/Internal/Kernels.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"

namespace crimp::layer {
#define GEN_PASS_DEF_FUSEDECODESPASS
#include "crimp/Dialect/Layer/Internal/Passes.h.inc"
} // namespace crimp::layer

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

static std::optional<Codec> getCodec(Kernel kernel) {
  if (readsHuffmanCode(kernel))
    return Codec::Huffman;
  return kernel == Kernel::DensePacked ? std::optional(Codec::FixedWidth)
                                       : std::nullopt;
}

static LogicalResult fuse(WeightedOpInterface op, const BufferTable &buffers) {
  auto decode = op.getWeights().getDefiningOp<DecodeOp>();
  if (!decode)
    return success();
  DecodedTensor tensor =
      decode.getTensor(cast<OpResult>(op.getWeights()).getResultNumber());
  llvm::Expected<Codec> codec = buffers.getCodec(tensor);
  if (!codec)
    return op.emitOpError(toString(codec.takeError()));
  if (*codec != getCodec(getKernel(op)))
    return op.emitOpError()
           << "has a kernel that does not read " << stringifyCodec(*codec);
  op.getWeightsMutable().set(tensor.stream);
  op.getTablesMutable().assign(tensor.ancillary);
  if (decode.use_empty())
    decode.erase();
  return success();
}

namespace {
struct FuseDecodes : crimp::layer::impl::FuseDecodesPassBase<FuseDecodes> {
  void runOnOperation() override {
    BufferTable buffers(getOperation());
    if (getOperation()
            .walk([&](WeightedOpInterface op) {
              return WalkResult(fuse(op, buffers));
            })
            .wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
