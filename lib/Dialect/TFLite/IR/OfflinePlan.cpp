//===- OfflinePlan.cpp - What an offline memory plan may overlap ----------===//

#include "crimp/Dialect/TFLite/Internal/OfflinePlan.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

Sharing tfl::getSharing(OperatorOp op, Value input) {
  auto output = op.getOutput(0);
  auto type = dyn_cast<RankedTensorType>(input.getType());
  if (op.getNumResults() != 1 || !output || !type || !getByteSize(type) ||
      getByteSize(type) != getByteSize(output.getType()))
    return Sharing::None;
  if (op.is({"RESHAPE"}))
    return input == op.getInput(0) ? Sharing::Aliases : Sharing::None;
  bool isElementwise =
      op.is({"ABS", "ADD", "HARD_SWISH", "LEAKY_RELU", "LOGISTIC", "MUL", "NEG",
             "QUANTIZE", "RELU", "RELU6", "SUB", "TANH"});
  return isElementwise && type.getShape() == output.getType().getShape()
             ? Sharing::Overwrites
             : Sharing::None;
}

bool tfl::hasOfflinePlan(ModuleOp module) {
  ModelOp model = getModel(module);
  return model && llvm::any_of(getFields(model).getTables("metadata"),
                               [](const Fields &entry) {
                                 return entry.getString("name") == kOfflinePlan;
                               });
}

namespace {
/// A planned tensor that has been written, and is still to be read.
struct Resident {
  Value tensor;
  int64_t start;
  int64_t end;
  int64_t readsLeft;
};
} // namespace

static std::optional<Resident> findPlace(Value tensor) {
  if (!isa<RankedTensorType>(tensor.getType()) ||
      tensor.getDefiningOp<ConstantOp>())
    return std::nullopt;
  ArrayRef<int32_t> offset =
      getFields(tensor).getVector<int32_t>("offline_offset");
  if (offset.empty() || offset[0] < 0)
    return std::nullopt;
  return Resident{tensor, offset[0],
                  offset[0] + getByteSize(tensor.getType()).value_or(0),
                  tensor.getNumUses()};
}

llvm::Error tfl::checkOfflinePlan(ModuleOp module) {
  auto functions = module.getOps<func::FuncOp>();
  if (functions.empty())
    return llvm::Error::success();
  func::FuncOp graph = *functions.begin();
  SmallVector<Resident> residents;
  // `op` is null for the model's inputs.
  auto write = [&](ValueRange tensors, OperatorOp op) -> llvm::Error {
    for (Value tensor : tensors) {
      std::optional<Resident> written = findPlace(tensor);
      if (!written)
        continue;
      Value source = op ? op.getInput(0) : nullptr;
      bool writesNothing =
          source && getSharing(op, source) == Sharing::Aliases &&
          findPlace(source) && findPlace(source)->start == written->start;
      for (const Resident &old : residents) {
        bool isOperand = op && old.start == written->start &&
                         llvm::is_contained(op.getInputs(), old.tensor);
        Sharing sharing =
            isOperand ? getSharing(op, old.tensor) : Sharing::None;
        if (old.start < written->end && written->start < old.end &&
            !writesNothing &&
            !(sharing == Sharing::Overwrites && old.readsLeft == 0))
          return llvm::createStringError(
              "the offline memory plan lets " + describeTensor(tensor) +
              " overwrite " + describeTensor(old.tensor));
      }
      residents.push_back(*written);
    }
    llvm::erase_if(residents,
                   [](const Resident &old) { return old.readsLeft == 0; });
    return llvm::Error::success();
  };

  if (llvm::Error error = write(graph.getArguments(), nullptr))
    return error;
  for (OperatorOp op : graph.getOps<OperatorOp>()) {
    for (Resident &resident : residents)
      resident.readsLeft -= llvm::count(op.getOperands(), resident.tensor);
    if (llvm::Error error = write(op.getResults(), op))
      return error;
  }
  return llvm::Error::success();
}
