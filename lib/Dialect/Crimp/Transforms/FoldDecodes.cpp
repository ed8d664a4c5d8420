//===- FoldDecodes.cpp - Turn decodes back into constants -----------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Expansion.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace crimp {
#define GEN_PASS_DEF_FOLDDECODESPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

static DecodedTensor getTensor(OpResult result) {
  return cast<DecodeOp>(result.getOwner()).getTensor(result.getResultNumber());
}

/// The record that the constant had before it was encoded. crimp leaves it on
/// the copy with the lowest index. TFLM's tool leaves its index and name on the
/// stream, and calls the copies NAME_decoded.
static RecordAttr getOriginalRecord(ArrayRef<OpResult> copies,
                                    DenseSet<Value> &claimedStreams) {
  auto indexOf = [](Value value) {
    return getRecord(value).getIndex().value_or(INT64_MAX);
  };
  OpResult first = *llvm::min_element(
      copies, [&](Value a, Value b) { return indexOf(a) < indexOf(b); });
  RecordAttr record = getRecord(first);

  Value stream = getTensor(first).stream;
  StringAttr streamName = getRecord(stream).getName();
  bool wasRenamed =
      streamName && record.getName() &&
      record.getName() == (streamName.getValue() + "_decoded").str();
  if (wasRenamed && indexOf(stream) < indexOf(first) &&
      llvm::all_of(stream.getUsers(), llvm::IsaPred<DecodeOp>) &&
      claimedStreams.insert(stream).second)
    return getRecord(stream).withFields(record.getFields());
  return record;
}

namespace {
class Folder {
public:
  explicit Folder(ModuleOp module) : buffers(module) {}

  LogicalResult fold(ArrayRef<OpResult> copies) {
    DecodedTensor tensor = getTensor(copies.front());
    llvm::Expected<std::vector<uint8_t>> bytes = buffers.evaluate(tensor);
    if (!bytes)
      return emitError(copies.front().getLoc())
             << "cannot decode " << describeTensor(copies.front()) << ": "
             << toString(bytes.takeError());

    // Aliases had one buffer, and get one again.
    auto stream = tensor.stream.getDefiningOp<ConstantOp>();
    BufferOp buffer =
        buffers.getOrCreate(stream.getLoc(), "decoded", std::move(*bytes),
                            int64_t(buffers.lookup(stream).getAlignment()));

    RecordAttr record = getOriginalRecord(copies, claimedStreams);
    Location loc = stream.getLoc();
    if (record.getName())
      loc = NameLoc::get(record.getName(), loc);
    OpBuilder builder(stream);
    auto constant = ConstantOp::create(builder, loc, tensor.type, buffer,
                                       record, tensor.channels);
    for (OpResult copy : copies)
      copy.replaceAllUsesWith(constant);
    return success();
  }

private:
  BufferTable buffers;
  DenseSet<Value> claimedStreams;
};

struct FoldDecodes : crimp::impl::FoldDecodesPassBase<FoldDecodes> {
  void runOnOperation() override {
    SmallVector<DecodeOp> decodes;
    llvm::MapVector<DecodeSource, SmallVector<OpResult>> copiesOf;
    getOperation().walk([&](DecodeOp decode) {
      decodes.push_back(decode);
      for (OpResult result : decode.getResults())
        copiesOf[getSource(getTensor(result))].push_back(result);
    });

    Folder folder(getOperation());
    for (ArrayRef<OpResult> copies : llvm::make_second_range(copiesOf))
      if (failed(folder.fold(copies)))
        return signalPassFailure();

    llvm::SetVector<Operation *> inputs;
    for (DecodeOp decode : decodes) {
      for (Value input : decode.getInputs())
        inputs.insert(input.getDefiningOp());
      decode.erase();
    }
    for (Operation *input : inputs)
      if (input->use_empty())
        input->erase();
  }
};
} // namespace
