//===- LayerOps.cpp - What a model computes -------------------------------===//

#include "crimp/Dialect/Layer/Internal/Layer.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

#include "crimp/Dialect/Layer/Internal/LayerDialect.cpp.inc"
#include "crimp/Dialect/Layer/Internal/LayerEnums.cpp.inc"
#include "crimp/Dialect/Layer/Internal/LayerInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "crimp/Dialect/Layer/Internal/LayerAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "crimp/Dialect/Layer/Internal/LayerOps.cpp.inc"

void LayerDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "crimp/Dialect/Layer/Internal/LayerAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "crimp/Dialect/Layer/Internal/LayerOps.cpp.inc"
      >();
}
