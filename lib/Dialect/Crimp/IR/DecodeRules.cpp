//===- DecodeRules.cpp - Where a decode may stand -------------------------===//

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Codec/Lut.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"

using namespace mlir;
using namespace crimp;

std::optional<std::string> crimp::whyNotDecodable(OpOperand &use,
                                                  TargetAttr target) {
  Operation *user = use.getOwner();
  if (isa<func::ReturnOp>(user))
    return std::nullopt;
  if (auto consumer = dyn_cast<ConsumerOpInterface>(user))
    return consumer.whyNotDecodable(use, target);
  if (isa<DecodeOp>(user))
    return "it is already encoded";
  return (user->getName().getStringRef() + " cannot read a decoded tensor")
      .str();
}

bool crimp::runsOnDevice(Operation *op) {
  return isa<DecodeOp, ConsumerOpInterface, func::ReturnOp>(op);
}

bool crimp::hasDecodes(ModuleOp module) {
  return module.walk([](DecodeOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

static std::optional<std::string>
findBrokenRule(OpResult result, const BufferTable &buffers, TargetAttr target) {
  auto decode = cast<DecodeOp>(result.getOwner());
  DecodedTensor tensor = decode.getTensor(result.getResultNumber());
  llvm::Expected<Codec> codec = buffers.getCodec(tensor);
  if (!codec)
    return toString(codec.takeError());
  if (auto layout = getElementLayout(tensor.type, tensor.channels, *codec);
      !layout)
    return toString(layout.takeError());
  if (target && !(target.supports(*codec) &&
                  target.supports(tensor.type.getElementType())))
    return ("the target '" + target.getName().getValue() +
            "' does not decode its type with " + stringifyCodec(*codec))
        .str();

  unsigned width = buffers.getLutWidth(tensor);
  if (getCodecInfo(*codec).indexesTables() &&
      !(target ? target.supportsLutWidth(width) : width <= LutCode::kMaxWidth))
    return "the runtime has no LUT of " + std::to_string(width) + " bits";

  Operation *next = decode->getNextNode();
  while (next && !runsOnDevice(next))
    next = next->getNextNode();
  for (OpOperand &use : result.getUses()) {
    if (use.getOwner() != next)
      return "a decoded tensor lives only until the next operator, but a later "
             "one reads it; run crimp-insert-decodes last";
    if (target)
      if (std::optional<std::string> reason = whyNotDecodable(use, target))
        return reason;
  }
  return std::nullopt;
}

llvm::Error crimp::checkDecodes(ModuleOp module, TargetAttr target) {
  BufferTable buffers(module);
  SmallVector<OpResult> results;
  module.walk(
      [&](DecodeOp op) { llvm::append_range(results, op->getResults()); });
  for (OpResult result : results)
    if (auto reason = findBrokenRule(result, buffers, target))
      return llvm::createStringError("cannot decode " + describeTensor(result) +
                                     ": " + *reason);
  return llvm::Error::success();
}
