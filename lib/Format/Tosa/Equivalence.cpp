//===- Equivalence.cpp - Whether two TOSA graphs compute the same ---------===//
//
// Constants are compared where they are read, so it does not matter where they
// stand, what they are called, or how many readers share one.
//
//===----------------------------------------------------------------------===//

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;
using llvm::Error;

static bool isConstant(Operation *op) {
  return op && (isa<ConstantOp>(op) || op->hasTrait<OpTrait::ConstantLike>());
}

static SmallVector<Operation *> getOperators(Block &block) {
  SmallVector<Operation *> operators;
  for (Operation &op : block)
    if (!isConstant(&op) && !isa<BufferOp>(op))
      operators.push_back(&op);
  return operators;
}

static DictionaryAttr getOwnAttributes(Operation *op) {
  NamedAttrList attributes(op->getAttrDictionary());
  attributes.erase(TargetAttr::kAttrName);
  // Text leaves out this default, and the parser does not put it back.
  if (attributes.get("local_bound") == BoolAttr::get(op->getContext(), false))
    attributes.erase("local_bound");
  return attributes.getDictionary(op->getContext());
}

static Error differ(Operation *op, const Twine &what) {
  std::string place = op->getName().getStringRef().str();
  if (auto name = op->getLoc()->findInstanceOf<NameLoc>())
    place += " \"" + name.getName().str() + "\"";
  else if (auto position = op->getLoc()->findInstanceOf<FileLineColLoc>();
           position && position.getLine() != 0)
    place += " in line " + std::to_string(position.getLine());
  return llvm::createStringError(place + " differs in " + what);
}

namespace {
class Comparison {
public:
  Comparison(ModuleOp a, ModuleOp b) : buffersA(a), buffersB(b) {}

  /// Pairs up the ops, blocks and values of `a` and `b`, and compares all but
  /// the operands, which may be defined later.
  Error pair(Operation *a, Operation *b);
  Error compareOperands() const;

private:
  Error pair(Block &a, Block &b);
  bool isSameValue(Value a, Value b) const;

  BufferTable buffersA;
  BufferTable buffersB;
  IRMapping counterparts;
  SmallVector<std::pair<Operation *, Operation *>> pairs;
};
} // namespace

Error Comparison::pair(Block &a, Block &b) {
  if (!llvm::equal(a.getArgumentTypes(), b.getArgumentTypes()))
    return differ(a.getParentOp(), "its arguments");
  counterparts.map(&a, &b);
  counterparts.map(a.getArguments(), b.getArguments());
  SmallVector<Operation *> mine = getOperators(a);
  SmallVector<Operation *> theirs = getOperators(b);
  for (auto [x, y] : llvm::zip(mine, theirs))
    if (Error error = pair(x, y))
      return error;
  return mine.size() == theirs.size()
             ? Error::success()
             : differ(a.getParentOp(), "the number of its operators");
}

Error Comparison::pair(Operation *a, Operation *b) {
  if (a->getName() != b->getName())
    return differ(a, "kind: the other is " + b->getName().getStringRef());
  if (!llvm::equal(a->getOperandTypes(), b->getOperandTypes()) ||
      !llvm::equal(a->getResultTypes(), b->getResultTypes()))
    return differ(a, "its types");
  if (!haveEqualContents(getOwnAttributes(a), getOwnAttributes(b)) ||
      (!a->isRegistered() && !haveEqualContents(a->getPropertiesAsAttribute(),
                                                b->getPropertiesAsAttribute())))
    return differ(a, "its attributes");
  if (a->getNumSuccessors() != b->getNumSuccessors() ||
      !llvm::equal(a->getRegions(), b->getRegions(), [](Region &x, Region &y) {
        return x.getBlocks().size() == y.getBlocks().size();
      }))
    return differ(a, "its blocks");

  pairs.emplace_back(a, b);
  counterparts.map(a->getResults(), b->getResults());
  for (auto [x, y] : llvm::zip_equal(a->getRegions(), b->getRegions()))
    for (auto [blockX, blockY] : llvm::zip_equal(x, y))
      if (Error error = pair(blockX, blockY))
        return error;
  return Error::success();
}

/// The attribute that holds a constant's elements; null if there is none.
static Attribute getElements(Value value, const BufferTable &buffers) {
  if (auto constant = value.getDefiningOp<ConstantOp>())
    return buffers.lookup(constant).getDataAttr();
  Attribute elements;
  matchPattern(value, m_Constant(&elements));
  return elements;
}

bool Comparison::isSameValue(Value a, Value b) const {
  if (!isConstant(a.getDefiningOp()))
    return counterparts.lookupOrNull(a) == b;
  Attribute mine = getElements(a, buffersA);
  Attribute theirs = getElements(b, buffersB);
  if (!mine || !theirs || mine == theirs)
    return mine && theirs;
  // Equal splats are one attribute, and need not be expanded to find that out.
  if (!isa<ElementsAttr>(mine) || !isa<ElementsAttr>(theirs) ||
      (!buffersA.getBytes(a) && isa<SplatElementsAttr>(mine) &&
       isa<SplatElementsAttr>(theirs) && !buffersB.getBytes(b)))
    return false;
  auto bytes = getRawBytes(cast<ElementsAttr>(mine));
  return bytes && bytes == getRawBytes(cast<ElementsAttr>(theirs));
}

Error Comparison::compareOperands() const {
  for (auto [a, b] : pairs) {
    for (auto [index, x, y] :
         llvm::enumerate(a->getOperands(), b->getOperands()))
      if (!isSameValue(x, y))
        return differ(a, "operand " + Twine(index));
    for (auto [x, y] : llvm::zip_equal(a->getSuccessors(), b->getSuccessors()))
      if (counterparts.lookupOrNull(x) != y)
        return differ(a, "its successors");
  }
  return Error::success();
}

Error crimp::checkTosaEquivalent(ModuleOp a, ModuleOp b) {
  Comparison comparison(a, b);
  if (Error error = comparison.pair(a, b))
    return error;
  return comparison.compareOperands();
}
