//===- InlineConstants.cpp - The constants that a TOSA graph holds itself -===//

#include "Operators.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace crimp;

StringAttr crimp::getInlineName(Operation *op) {
  if (auto resource =
          dyn_cast<DenseResourceElementsAttr>(getInlineElements(op)))
    return StringAttr::get(op->getContext(), resource.getRawHandle().getKey());
  auto loc = op->getLoc()->findInstanceOf<NameLoc>();
  return loc ? loc.getName() : nullptr;
}

DenseElementsAttr crimp::makeDense(ShapedType type, ArrayRef<uint8_t> bytes) {
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        type, SmallVector<bool>(bytes.begin(), bytes.end()));
  return DenseElementsAttr::getFromRawBuffer(
      type, {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
}

bool crimp::hasWholeBytes(Type element) {
  return element.isInteger(1) ||
         (element.isIntOrFloat() && element.getIntOrFloatBitWidth() % 8 == 0);
}

bool crimp::isTosaParameter(Operation *constant) {
  SmallVector<Operation *> pending{constant};
  DenseSet<Operation *> seen;
  while (!pending.empty()) {
    for (OpOperand &use : pending.pop_back_val()->getUses()) {
      if (isParameter(use))
        return true;
      if (isRearranging(use.getOwner()) && seen.insert(use.getOwner()).second)
        pending.push_back(use.getOwner());
    }
  }
  return false;
}

static LogicalResult checkResource(DenseResourceElementsAttr resource,
                                   Location loc) {
  auto refuse = [&] {
    return emitError(loc) << "the resource '"
                          << resource.getRawHandle().getKey() << "' ";
  };
  const AsmResourceBlob *blob = resource.getRawHandle().getBlob();
  if (!blob)
    return refuse() << "was elided, so the file does not hold these weights; "
                       "export it again without eliding large constants";
  ShapedType type = resource.getType();
  if (hasWholeBytes(type.getElementType()) && isa<TensorType>(type) &&
      getByteSize(type) != int64_t(blob->getData().size()))
    return refuse() << "holds " << blob->getData().size()
                    << " bytes, which is not the size of " << type;
  return success();
}

LogicalResult crimp::prepareTosaResource(Operation *op) {
  auto resource =
      dyn_cast_if_present<DenseResourceElementsAttr>(getInlineElements(op));
  if (!resource)
    return success();
  if (failed(checkResource(resource, op->getLoc())))
    return failure();
  if (!isTosaParameter(op))
    return success();
  if (!hasWholeBytes(resource.getType().getElementType()))
    return emitError(op->getLoc())
           << "a zero point, shift or table of " << resource.getType()
           << " must be 'dense', not a resource";
  setInlineElements(
      op, makeDense(resource.getType(),
                    getRawBytes(resource).value_or(ArrayRef<uint8_t>())));
  return success();
}

LogicalResult crimp::prepareTosaResources(ModuleOp module) {
  return failure(module
                     .walk([](Operation *op) {
                       return WalkResult(prepareTosaResource(op));
                     })
                     .wasInterrupted());
}
