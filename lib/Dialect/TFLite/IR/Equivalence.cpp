//===- Equivalence.cpp - Whether two models compute the same --------------===//

#include "crimp/Dialect/TFLite/IR/Equivalence.h"

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/TFLite/Internal/OfflinePlan.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;
using llvm::Error;

static bool haveEqualQuantization(Value a, Value b) {
  Fields first = getQuantization(a);
  Fields second = getQuantization(b);
  auto scales = [](const Fields &fields) {
    return fields.getVector<float>("scale").empty() ? Attribute()
                                                    : fields.get("scale");
  };
  auto zeroPoints = [](const Fields &fields) {
    ArrayRef<int64_t> values = fields.getVector<int64_t>("zero_point");
    return llvm::all_equal(values) ? values.take_front() : values;
  };
  return scales(first) == scales(second) &&
         zeroPoints(first) == zeroPoints(second) &&
         getChannels(getRecord(a)) == getChannels(getRecord(b)) &&
         first.get("details_type") == second.get("details_type") &&
         haveEqualContents(first.get("details"), second.get("details"));
}

static SmallVector<Operation *> getSteps(func::FuncOp function) {
  return llvm::filter_to_vector(llvm::make_pointer_range(function.getOps()),
                                runsOnDevice);
}

static Error differ(Value tensor, const Twine &how) {
  return llvm::createStringError(describeTensor(tensor) + " " + how);
}

namespace {
class SubgraphComparer {
public:
  SubgraphComparer(func::FuncOp a, func::FuncOp b, const BufferTable &buffersA,
                   const BufferTable &buffersB)
      : functionA(a), functionB(b), buffersA(buffersA), buffersB(buffersB) {}

  Error run() {
    SmallVector<Operation *> stepsA = getSteps(functionA);
    SmallVector<Operation *> stepsB = getSteps(functionB);
    if (stepsA.size() != stepsB.size())
      return llvm::createStringError("one has %zu operators, the other %zu",
                                     stepsA.size() - 1, stepsB.size() - 1);
    if (Error error =
            compare(functionA.getArguments(), functionB.getArguments()))
      return error;
    for (auto [index, a, b] : llvm::enumerate(stepsA, stepsB)) {
      auto op = dyn_cast<OperatorOp>(a);
      if (Error error = op ? compare(op, cast<OperatorOp>(b))
                           : compare(a->getOperands(), b->getOperands()))
        return llvm::createStringError(
            (op ? "operator " + Twine(index) + " (" + op.getCode() + ")"
                : Twine("outputs")) +
            ": " + toString(std::move(error)));
    }
    return Error::success();
  }

private:
  Error compare(OperatorOp a, OperatorOp b) {
    if (a.getCode() != b.getCode() || a.getCustom() != b.getCustom())
      return llvm::createStringError("the other has " + b.getCode());
    auto isBare = [](OperatorOp op) {
      return op.getInputs().size() == 1 && op.getOptions().empty();
    };
    if (hasFixedReshape(a) && hasFixedReshape(b) && (isBare(a) || isBare(b))) {
      Error error = compare(a.getInput(0), b.getInput(0), /*isBias=*/false);
      return error ? std::move(error) : compare(a.getOutputs(), b.getOutputs());
    }

    auto options = [](OperatorOp op) {
      return getFields(op)
          .erase("opcode_index", "debug_metadata_index",
                 "mutating_variable_inputs", "inputs", "outputs",
                 "intermediates")
          .getAttr(op.getContext());
    };
    if (!haveEqualContents(options(a), options(b)))
      return llvm::createStringError(
          "its options differ" +
          (a.getOutput(0) ? ", and so may " + describeTensor(a.getOutput(0))
                          : ""));
    if (a.getInputs().size() != b.getInputs().size())
      return llvm::createStringError("the number of its inputs differs");

    bool isConvolution = a.is({"CONV_2D", "DEPTHWISE_CONV_2D"});
    for (auto [position, x, y] : llvm::enumerate(a.getInputs(), b.getInputs()))
      if (Error error =
              compare(x, y, /*isBias=*/isConvolution && position == 2))
        return error;
    bool wereDropped =
        a.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"}) &&
        (a.getIntermediates().empty() || b.getIntermediates().empty());
    if (!wereDropped)
      if (Error error = compare(a.getIntermediates(), b.getIntermediates()))
        return error;
    return compare(a.getOutputs(), b.getOutputs());
  }

  Error compare(ValueRange a, ValueRange b) {
    if (a.size() != b.size())
      return llvm::createStringError("one lists %zu tensors, the other %zu",
                                     a.size(), b.size());
    for (auto [x, y] : llvm::zip_equal(a, b))
      if (Error error = compare(x, y, /*isBias=*/false))
        return error;
    return Error::success();
  }

  Error compare(Value a, Value b, bool isBias) {
    if (a.getType() != b.getType())
      return differ(isa<NoneType>(a.getType()) ? b : a,
                    "has another type or shape");
    if (isa<NoneType>(a.getType()))
      return Error::success();
    Fields first = getFields(a);
    Fields second = getFields(b);
    for (StringRef field :
         {"is_variable", "sparsity", "variant_tensors", "external_buffer"})
      if (!haveEqualContents(first.get(field), second.get(field)))
        return differ(a, "has another " + field);
    bool wasDropped =
        isBias && !(first.has("quantization") && second.has("quantization"));
    if (!wasDropped && !haveEqualQuantization(a, b))
      return differ(a, "has another quantization");
    if (Error error = compareBlockScales(a))
      return error;

    auto constant = a.getDefiningOp<ConstantOp>();
    if (compared.insert({a, b}).second &&
        buffersA.getBytes(a) != buffersB.getBytes(b))
      return differ(a, "has other values");
    if (constant && !buffersA.lookup(constant).getIsMutable())
      return Error::success();

    if (first.has("offline_offset") && second.has("offline_offset") &&
        first.get("offline_offset") != second.get("offline_offset"))
      return differ(a, "has another place in the offline memory plan");

    // The graphs are wired alike if storage maps one to one.
    int64_t indexA = getRecord(a).getIndex().value_or(-1);
    int64_t indexB = getRecord(b).getIndex().value_or(-1);
    if (forward.try_emplace(indexA, indexB).first->second != indexB ||
        backward.try_emplace(indexB, indexA).first->second != indexA)
      return differ(a, "is connected differently");
    return Error::success();
  }

  /// Block-wise quantization keeps its numbers in tensors that no operator
  /// reads.
  Error compareBlockScales(Value tensor) {
    Fields quantization = getQuantization(tensor);
    if (!quantization.has("details") ||
        quantization.getString("details_type") == "CustomQuantization")
      return Error::success();
    if (constantsA.empty())
      for (auto [function, constants] : {std::pair(functionA, &constantsA),
                                         std::pair(functionB, &constantsB)})
        for (ConstantOp constant : function.getOps<ConstantOp>())
          (*constants)[getRecord(constant).getIndex().value_or(-1)] = constant;
    for (StringRef field : {"scales", "zero_points"}) {
      int64_t index = quantization.getTable("details").getInt(field);
      Value a = constantsA.lookup(index);
      Value b = constantsB.lookup(index);
      if (bool(a) != bool(b) ||
          (a && (a.getType() != b.getType() ||
                 buffersA.getBytes(a) != buffersB.getBytes(b))))
        return differ(tensor, "has other block-wise " + field);
    }
    return Error::success();
  }

  func::FuncOp functionA;
  func::FuncOp functionB;
  const BufferTable &buffersA;
  const BufferTable &buffersB;
  DenseSet<std::pair<Value, Value>> compared;
  DenseMap<int64_t, int64_t> forward;
  DenseMap<int64_t, int64_t> backward;
  DenseMap<int64_t, Value> constantsA;
  DenseMap<int64_t, Value> constantsB;
};
} // namespace

Error tfl::checkEquivalent(ModuleOp a, ModuleOp b) {
  auto functionsA = llvm::to_vector(a.getOps<func::FuncOp>());
  auto functionsB = llvm::to_vector(b.getOps<func::FuncOp>());
  if (functionsA.size() != functionsB.size())
    return llvm::createStringError("one has %zu subgraphs, the other %zu",
                                   functionsA.size(), functionsB.size());
  BufferTable buffersA(a);
  BufferTable buffersB(b);
  for (auto [index, x, y] : llvm::enumerate(functionsA, functionsB))
    if (Error error = SubgraphComparer(x, y, buffersA, buffersB).run())
      return llvm::createStringError("subgraph " + Twine(index) + ": " +
                                     toString(std::move(error)));

  // Two plans were compared above. One alone must be sound.
  if (hasOfflinePlan(a) != hasOfflinePlan(b))
    if (Error error = checkOfflinePlan(hasOfflinePlan(a) ? a : b))
      return error;

  Fields first = getFields(getModel(a));
  Fields second = getFields(getModel(b));
  if (first.has("signature_defs") && second.has("signature_defs") &&
      first.get("signature_defs") != second.get("signature_defs"))
    return llvm::createStringError("their signatures differ");
  for (StringRef field : {"external_buffers", "external_buffer_groups"})
    if (first.get(field) != second.get(field))
      return llvm::createStringError("their " + field + " differ");
  return Error::success();
}
