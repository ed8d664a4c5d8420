//===- ParseIR.cpp - Parse a file of IR, within the limits ----------------===//

#include "crimp/Format/Tosa/Internal/IRLimits.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "crimp/Host/Limits.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace crimp;
using llvm::Error;

/// The size of elements that are not stored one by one.
static uint64_t getImpliedBytes(Attribute attribute) {
  if (!isa<SplatElementsAttr, SparseElementsAttr>(attribute))
    return 0;
  ShapedType type = cast<ElementsAttr>(attribute).getShapedType();
  uint64_t bytes = type.getElementType().isIntOrFloat()
                       ? llvm::divideCeil(type.getElementTypeBitWidth(), 8)
                       : sizeof(int64_t);
  for (uint64_t size : type.getShape())
    bytes = llvm::SaturatingMultiply(bytes, size);
  return bytes;
}

static uint64_t getIntegerBits(Type type) {
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  return integer ? integer.getWidth() : 0;
}

namespace {
/// Through aliases, attributes and types can nest without brackets, and stand
/// for exponentially more than the file holds.
class Gauge {
public:
  struct Measure {
    unsigned depth = 0;
    /// Were every splat and alias written out.
    uint64_t bytes = 0;
    uint64_t rank = 0;
    uint64_t integerBits = 0;

    void include(Measure part) {
      depth = std::max(depth, part.depth);
      bytes = llvm::SaturatingAdd(bytes, part.bytes);
      rank = std::max(rank, part.rank);
      integerBits = std::max(integerBits, part.integerBits);
    }
  };

  /// Covers the op's own attributes and the types that it defines.
  Measure measure(Operation *op) {
    Measure total = measure(Attribute(op->getAttrDictionary()), 0);
    // Locations stay aliases wherever they are printed.
    total.depth = std::max(
        total.depth, measure(Attribute(LocationAttr(op->getLoc())), 0).depth);
    for (Type type : op->getResultTypes())
      total.include(measure(type, 0));
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Type type : block.getArgumentTypes())
          total.include(measure(type, 0));
    return total;
  }

private:
  static Measure measureOwn(Attribute attribute) {
    auto typed = dyn_cast<TypedAttr>(attribute);
    return {0, getImpliedBytes(attribute), 0,
            typed ? getIntegerBits(typed.getType()) : 0};
  }
  static Measure measureOwn(Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return {0, 0, shaped && shaped.hasRank() ? uint64_t(shaped.getRank()) : 0,
            getIntegerBits(type)};
  }

  template <typename Node>
  Measure measure(Node node, unsigned level) {
    if (level > kMaxIRNesting)
      return {};
    if (auto found = known.find(node.getAsOpaquePointer());
        found != known.end())
      return found->second;
    Measure total = measureOwn(node);
    auto include = [&](auto part) { total.include(measure(part, level + 1)); };
    node.walkImmediateSubElements(include, include);
    constexpr uint64_t bytesForEachNode = 16;
    total.include({total.depth + 1, bytesForEachNode, 0});
    return known[node.getAsOpaquePointer()] = total;
  }

  llvm::DenseMap<const void *, Measure> known;
};
} // namespace

static Error checkOp(Operation *op, Gauge &gauge, Allowance &allowance) {
  Gauge::Measure measure = gauge.measure(op);
  if (Error error = checkIRNesting(measure.depth))
    return error;
  if (Error error = checkIntegerWidth(measure.integerBits))
    return error;
  StringRef name = op->getName().getStringRef();
  if (Error error = checkRank(measure.rank))
    return llvm::createStringError("a tensor of " + name + " " +
                                   toString(std::move(error)));
  if (!allowance.spend(measure.bytes))
    return allowance.refuse("with a " + name +
                            ", its splats and aliases would expand to");
  return Error::success();
}

/// Verifying already expands the splat of a buffer, so this must come first.
static Error checkLimits(ModuleOp module, uint64_t fileBytes) {
  SmallVector<Operation *> ops;
  uint64_t tensorCount = 0;
  module->walk([&](Operation *op) {
    ops.push_back(op);
    tensorCount += op->getNumResults();
  });
  if (Error error = checkCount(tensorCount))
    return error;
  Gauge gauge;
  Allowance allowance(fileBytes);
  for (Operation *op : ops)
    if (Error error = checkOp(op, gauge, allowance))
      return error;
  return Error::success();
}

std::unique_ptr<llvm::MemoryBuffer>
crimp::copyForParser(llvm::MemoryBufferRef file) {
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      file.getBufferSize(), file.getBufferIdentifier(), llvm::Align(4096));
  llvm::copy(file.getBuffer(), copy->getBufferStart());
  return copy;
}

FailureOr<OwningOpRef<ModuleOp>>
crimp::parseUnverified(llvm::MemoryBufferRef file, MLIRContext *context) {
  auto refuse = [&](Error error) -> LogicalResult {
    return emitError(
        FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0),
        toString(std::move(error)));
  };
  if (!isBytecode(file))
    if (Error error = checkIRText(file.getBuffer()))
      return refuse(std::move(error));

  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(copyForParser(file), SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(context, /*verifyAfterParse=*/false));
  if (module)
    if (Error error = checkLimits(*module, file.getBufferSize()))
      return refuse(std::move(error));
  return module;
}
