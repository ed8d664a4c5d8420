//===- StorageTypes.cpp - From quantized types to plain integers ----------===//

#include "Operators.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/TypeUtilities.h"

namespace crimp {
#define GEN_PASS_DEF_TOSASTORAGETYPESPASS
#include "crimp/Conversion/TosaToCrimp/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

static bool isQuantized(Type type) {
  return isa<quant::QuantizedType>(getElementTypeOrSelf(type));
}

/// quant keeps the sign beside a signless storage type.
static Type getStorageType(quant::QuantizedType type) {
  if (type.isSigned() || !isa<IntegerType>(type.getStorageType()))
    return type.getStorageType();
  return IntegerType::get(type.getContext(), type.getStorageTypeIntegralWidth(),
                          IntegerType::Unsigned);
}

static LogicalResult checkIgnoresScales(Operation *op) {
  if ((llvm::none_of(op->getOperandTypes(), isQuantized) &&
       llvm::none_of(op->getResultTypes(), isQuantized)) ||
      isa<quant::StorageCastOp>(op) ||
      llvm::is_contained({"tosa", "func", "tensor", "scf", "cf"},
                         op->getName().getDialectNamespace()))
    return success();
  return emitError(op->getLoc())
         << op->getName()
         << " depends on the scales in its types; lower it to TOSA first";
}

static void noteSignature(func::FuncOp function) {
  auto getNote = [](Type type) {
    return TypeAttr::get(getElementTypeOrSelf(type));
  };
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isQuantized(type))
      function.setArgAttr(index, kQuantizedTypeAttr, getNote(type));
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (isQuantized(type))
      function.setResultAttr(index, kQuantizedTypeAttr, getNote(type));
}

/// Attributes of other tools, and the notes on signatures, keep their types.
static void replaceTypes(Operation *op, AttrTypeReplacer &replacer) {
  for (Value result : op->getResults())
    result.setType(replacer.replace(result.getType()));
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Value argument : block.getArguments())
        argument.setType(replacer.replace(argument.getType()));
  for (StringAttr name : op->getName().getAttributeNames())
    if (auto type = op->getAttrOfType<TypeAttr>(name))
      op->setAttr(name, TypeAttr::get(replacer.replace(type.getValue())));
}

/// The elements of a quantized constant may differ from it in sign.
static void retypeElements(Operation *constant, ElementsAttr elements) {
  Type element = getElementTypeOrSelf(constant->getResult(0));
  if (element == elements.getElementType())
    return;
  if (auto dense = dyn_cast<DenseElementsAttr>(elements))
    setInlineElements(constant, dense.bitcast(element));
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements))
    setInlineElements(constant, DenseResourceElementsAttr::get(
                                    resource.getType().clone(element),
                                    resource.getRawHandle()));
}

static void removeStorageCast(quant::StorageCastOp cast) {
  Value value = cast->getOperand(0);
  Type type = cast->getResult(0).getType();
  if (value.getType() != type) {
    OpBuilder builder(cast);
    value = tensor::BitcastOp::create(builder, cast.getLoc(), type, value);
  }
  cast->getResult(0).replaceAllUsesWith(value);
  cast.erase();
}

namespace {
struct StorageTypes : crimp::impl::TosaStorageTypesPassBase<StorageTypes> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<tensor::TensorDialect>();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (module
            .walk([](Operation *op) {
              return WalkResult(checkIgnoresScales(op));
            })
            .wasInterrupted())
      return signalPassFailure();

    AttrTypeReplacer replacer;
    replacer.addReplacement(getStorageType);
    module.walk(noteSignature);
    module.walk([&](Operation *op) {
      replaceTypes(op, replacer);
      if (ElementsAttr elements = getInlineElements(op))
        retypeElements(op, elements);
    });
    module.walk(removeStorageCast);
  }
};
} // namespace
