//===- Aliases.cpp - Who refers to a buffer -------------------------------===//

#include "Aliases.h"

#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Host/Limits.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace crimp;

std::vector<AliasSet> crimp::collectAliasSets(ModuleOp module,
                                              const BufferTable &buffers) {
  llvm::MapVector<Attribute, AliasSet> sets;
  module.walk([&](ConstantOp constant) {
    AliasSet &set = sets[constant.getBufferAttr()];
    set.buffer = buffers.lookup(constant);
    set.constants.push_back(constant);
  });

  Operation *user = nullptr;
  AttrTypeWalker walker;
  walker.addWalk([&](SymbolRefAttr symbol) {
    if (auto *found = sets.find(symbol); found != sets.end())
      found->second.otherUser = user;
  });
  module.walk([&](Operation *op) {
    user = op;
    if (!isa<ConstantOp>(op))
      walker.walk(op->getAttrDictionary());
  });
  auto values = llvm::make_second_range(sets);
  return {values.begin(), values.end()};
}

std::optional<std::string> crimp::whyNotEncodable(ConstantOp constant,
                                                  BufferOp buffer,
                                                  TargetAttr target) {
  if (target.getCodecs().empty())
    return "no codec is enabled for the target " + target.getName().str();
  if (buffer.getKey())
    return "its bytes are in another file; fold that in with crimp pack";
  if (buffer.getIsMutable())
    return "it is a variable, or shares its buffer with one";
  if (buffer.getSize() > kMaxDecodedBytes)
    return "it is too large to decode";
  if (constant.getOpaque())
    return "its buffer is not a dense array of its elements";
  if (!target.supports(constant.getType().getElementType())) {
    std::string reason;
    llvm::raw_string_ostream(reason)
        << "the target does not decode " << constant.getType().getElementType();
    return reason;
  }
  if (isUnread(constant))
    return std::nullopt;
  for (OpOperand &use : constant->getUses())
    if (std::optional<std::string> reason = whyNotDecodable(use, target))
      return reason;
  return std::nullopt;
}

bool crimp::checkWorthEncoding(const AliasSet &set,
                               function_ref<bool(ConstantOp)> wanted) {
  const auto *plain = llvm::find_if(set.constants, [&](ConstantOp constant) {
    return !wanted(constant) || isUnread(constant);
  });
  if (plain == set.constants.end() && !set.otherUser)
    return true;

  for (ConstantOp constant : llvm::make_filter_range(set.constants, wanted)) {
    InFlightDiagnostic warning = emitWarning(constant.getLoc());
    warning << describeTensor(constant) << " is left alone: ";
    if (isUnread(constant)) {
      constant.setSkipped("nothing reads it");
      warning << *constant.getSkipped();
      continue;
    }
    constant.setSkipped("its buffer is shared with something uncompressed");
    warning << "it shares its buffer with "
            << (plain != set.constants.end()
                    ? describeTensor(ConstantOp(*plain))
                    : set.otherUser->getName().getStringRef().str())
            << ", which stays uncompressed";
  }
  return false;
}

TargetAttr crimp::requireTarget(ModuleOp module) {
  TargetAttr target = TargetAttr::lookup(module);
  if (!target)
    emitError(module.getLoc(),
              "the module has no target; run crimp-set-target");
  return target;
}
