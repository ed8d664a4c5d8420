//===- Targets.cpp - What each runtime decodes, and at what cost ----------===//

#include "crimp/Codec/Lut.h"
#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace crimp;

TargetAttr TargetAttr::getPreset(MLIRContext *context, StringRef name) {
  Builder b(context);
  if (name == "litert")
    return get(context, b.getStringAttr(name), b.getArrayAttr({}),
               b.getArrayAttr({}), /*alignment=*/16,
               CostsAttr::get(context, 0, 0, 0, 0, 0, 0, 0, 0, 0),
               /*byte_tables=*/false);
  if (name == "executorch")
    return get(
        context, b.getStringAttr(name), b.getStrArrayAttr({"lut"}),
        b.getTypeArrayAttr({b.getI1Type(), b.getI8Type(),
                            b.getIntegerType(8, false), b.getI16Type(),
                            b.getI32Type(), b.getI64Type(), b.getF16Type(),
                            b.getBF16Type(), b.getF32Type(), b.getF64Type()}),
        /*alignment=*/16,
        CostsAttr::get(context, /*buffer_bytes=*/8, /*tensor_bytes=*/64,
                       /*decode_bytes=*/0, /*pair_bytes=*/280,
                       /*setup_bytes=*/160, 0, 0, 0, 0),
        /*byte_tables=*/true);
  if (name == kOwnTargetName)
    return get(context, b.getStringAttr(name),
               b.getStrArrayAttr({"lut", "huffman", "prune", "float"}),
               b.getTypeArrayAttr(
                   {b.getI1Type(), b.getI8Type(), b.getIntegerType(8, false),
                    b.getI16Type(), b.getI32Type(), b.getI64Type(),
                    b.getF16Type(), b.getBF16Type(), b.getF32Type()}),
               /*alignment=*/16,
               CostsAttr::get(context, /*buffer_bytes=*/32, /*tensor_bytes=*/0,
                              /*decode_bytes=*/0, /*pair_bytes=*/0,
                              /*setup_bytes=*/0, 0, 0, 0, 0),
               /*byte_tables=*/false);
  if (name != "tflm" && name != "tflm-reference")
    return nullptr;

  auto costs = CostsAttr::get(
      context, /*buffer_bytes=*/12, /*tensor_bytes=*/32, /*decode_bytes=*/24,
      /*pair_bytes=*/12, /*setup_bytes=*/56, /*lut_ps=*/500,
      /*huffman_ps=*/7000, /*prune_ps=*/3000, /*link_ps=*/5000);
  return get(
      context, b.getStringAttr(name),
      b.getStrArrayAttr({"lut", "huffman", "prune"}),
      b.getTypeArrayAttr({b.getI1Type(), b.getI8Type(), b.getI16Type(),
                          b.getI32Type(), b.getI64Type(), b.getF32Type()}),
      /*alignment=*/16, costs, /*byte_tables=*/false);
}

TargetAttr TargetAttr::lookup(Operation *op) {
  Operation *module = isa<ModuleOp>(op) ? op : op->getParentOfType<ModuleOp>();
  return module ? module->getAttrOfType<TargetAttr>(kAttrName) : nullptr;
}

bool TargetAttr::supportsLutWidth(unsigned width) const {
  return width != 0 &&
         (getByteTables() ? 8 % width == 0 : width <= LutCode::kMaxWidth);
}

bool TargetAttr::supports(Codec codec) const {
  return llvm::is_contained(getCodecs().getAsValueRange<StringAttr>(),
                            stringifyCodec(codec));
}

bool TargetAttr::supports(Type elementType) const {
  return llvm::is_contained(getElementTypes().getAsValueRange<TypeAttr>(),
                            elementType);
}
