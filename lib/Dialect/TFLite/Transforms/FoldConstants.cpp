//===- FoldConstants.cpp - Work out what needs no input -------------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Endian.h"

namespace crimp::tfl {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "crimp/Dialect/TFLite/Transforms/Passes.h.inc"
} // namespace crimp::tfl

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

using Integers = SmallVector<int64_t>;

/// Shapes are short, and folding anything longer could grow the file.
constexpr int64_t kMostElements = 64;

static bool isSmallIndexTensor(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  return type && getByteSize(type) && type.getRank() <= 1 &&
         type.getNumElements() > 0 && type.getNumElements() <= kMostElements &&
         (type.getElementType().isSignlessInteger(32) ||
          type.getElementType().isSignlessInteger(64)) &&
         getQuantization(tensor).getVector<float>("scale").empty();
}

/// Null unless the values of `tensor` are in the file, and never change.
static ConstantOp getFixedConstant(Value tensor, const BufferTable &buffers) {
  auto constant = tensor.getDefiningOp<ConstantOp>();
  return constant && !constant.getOpaque() && !constant.getPlan() &&
                 !buffers.lookup(constant).getIsMutable()
             ? constant
             : nullptr;
}

static std::optional<Integers> readIntegers(Value tensor,
                                            const BufferTable &buffers) {
  if (!isSmallIndexTensor(tensor) || !getFixedConstant(tensor, buffers))
    return std::nullopt;
  ArrayRef<uint8_t> bytes = *buffers.getBytes(tensor);
  size_t size =
      cast<RankedTensorType>(tensor.getType()).getElementTypeBitWidth() / 8;
  Integers values;
  for (; !bytes.empty(); bytes = bytes.drop_front(size)) {
    int64_t value =
        size == 4 ? int32_t(llvm::support::endian::read32le(bytes.data()))
                  : int64_t(llvm::support::endian::read64le(bytes.data()));
    // Then no product of two can overflow.
    if (!llvm::isInt<32>(value))
      return std::nullopt;
    values.push_back(value);
  }
  return values;
}

static std::optional<Integers> sliceWithStride(ArrayRef<Integers> in,
                                               const Fields &options) {
  if (in.size() != 4 || in[3][0] == 0 || options.getInt("ellipsis_mask") ||
      options.getInt("new_axis_mask") || options.getInt("offset"))
    return std::nullopt;
  const auto size = int64_t(in[0].size());
  const int64_t stride = in[3][0];
  const int64_t lowest = stride > 0 ? 0 : -1;
  auto resolve = [&](int64_t index) {
    return std::clamp(index < 0 ? index + size : index, lowest, lowest + size);
  };
  int64_t begin = resolve(in[1][0]);
  int64_t end = resolve(in[2][0]);
  if (options.getInt("begin_mask") & 1)
    begin = stride > 0 ? 0 : size - 1;
  if (options.getInt("end_mask") & 1)
    end = stride > 0 ? size : -1;
  if (options.getInt("shrink_axis_mask") & 1)
    end = std::min(begin + 1, size);
  Integers result;
  for (int64_t i = begin; stride > 0 ? i < end : i > end; i += stride)
    result.push_back(in[0][i]);
  return result;
}

static std::optional<Integers> combine(OperatorOp op, ArrayRef<int64_t> a,
                                       ArrayRef<int64_t> b) {
  if (a.size() != b.size() && a.size() != 1 && b.size() != 1)
    return std::nullopt;
  Integers result;
  for (size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    int64_t x = a[i % a.size()], y = b[i % b.size()];
    result.push_back(op.is({"ADD"}) ? x + y : op.is({"SUB"}) ? x - y : x * y);
  }
  return result;
}

/// Nothing unless `op` is understood, and all that it needs is known.
static std::optional<Integers> evaluate(OperatorOp op,
                                        const BufferTable &buffers) {
  if (op.is({"SHAPE"})) {
    RankedTensorType type = op.getInput(0).getType();
    return getByteSize(type).value_or(0) > 0
               ? std::optional(Integers(type.getShape()))
               : std::nullopt;
  }
  SmallVector<Integers> in;
  for (Value input : op.getInputs()) {
    std::optional<Integers> values = readIntegers(input, buffers);
    if (!values)
      return std::nullopt;
    in.push_back(std::move(*values));
  }
  Fields options = op.getOptions();
  if (options.has("fused_activation_function"))
    return std::nullopt;
  auto isIndex = [&](int64_t index) { return size_t(index) < in[0].size(); };

  Integers result;
  if (op.is({"CAST", "RESHAPE", "EXPAND_DIMS", "SQUEEZE"}))
    return in[0];
  if (op.is({"STRIDED_SLICE"}))
    return sliceWithStride(in, options);
  if (op.is({"ADD", "SUB", "MUL"}) && in.size() == 2)
    return combine(op, in[0], in[1]);
  if (op.is({"PACK", "CONCATENATION"})) {
    for (const Integers &part : in)
      llvm::append_range(result, part);
  } else if (op.is({"GATHER"}) && in.size() == 2 &&
             llvm::all_of(in[1], isIndex)) {
    for (int64_t index : in[1])
      result.push_back(in[0][index]);
  } else if (op.is({"SLICE"}) && in.size() == 3 && isIndex(in[1][0])) {
    result.assign(
        ArrayRef(in[0]).drop_front(in[1][0]).take_front(size_t(in[2][0])));
  } else if (op.is({"REDUCE_PROD"})) {
    result = {1};
    for (int64_t factor : in[0])
      result[0] *= llvm::isInt<32>(result[0]) ? factor : 1;
  }
  return result;
}

/// The buffer that holds the result of `op`; null if that is not constant.
static BufferOp fold(OperatorOp op, BufferTable &buffers) {
  auto input = op.getInput(0);
  auto output = op.getOutput(0);
  ConstantOp source = getFixedConstant(input, buffers);
  if (op.is({"RESHAPE", "EXPAND_DIMS", "SQUEEZE"}) && source &&
      input.hasOneUse() &&
      input.getType().getElementType() == output.getType().getElementType() &&
      getByteSize(input.getType()) == getByteSize(output.getType()))
    return buffers.lookup(source);

  std::optional<Integers> values =
      isSmallIndexTensor(output) ? evaluate(op, buffers) : std::nullopt;
  if (!values || int64_t(values->size()) != output.getType().getNumElements() ||
      !llvm::all_of(*values, llvm::isInt<32>))
    return nullptr;
  std::vector<uint8_t> bytes;
  for (int64_t value : *values)
    for (unsigned shift = 0; shift < output.getType().getElementTypeBitWidth();
         shift += 8)
      bytes.push_back(uint8_t(value >> shift));
  return buffers.getOrCreate(op.getLoc(), "folded", std::move(bytes), 16);
}

static void foldFunction(func::FuncOp function, BufferTable &buffers) {
  DenseMap<int64_t, unsigned> versions;
  for (Value tensor : getTensors(function))
    ++versions[getRecord(tensor).getIndex().value_or(-1)];

  for (OperatorOp op :
       llvm::make_early_inc_range(function.getOps<OperatorOp>())) {
    auto output = op.getOutput(0);
    if (op.getCustom() || op.getNumResults() != 1 || !output ||
        !op.getInput(0) || output.use_empty() ||
        llvm::any_of(output.getUsers(), llvm::IsaPred<func::ReturnOp>))
      continue;
    RecordAttr record = getRecord(output);
    Fields fields = record.getFields();
    if (fields.getInt("is_variable") ||
        (record.getIndex() && versions[*record.getIndex()] > 1))
      continue;
    BufferOp buffer = fold(op, buffers);
    if (!buffer)
      continue;

    OpBuilder builder(op);
    record = record.withFields(
        fields.erase("buffer", "offline_offset").getAttr(op.getContext()));
    output.replaceAllUsesWith(ConstantOp::create(builder, op.getLoc(),
                                                 output.getType(), buffer,
                                                 record, getChannels(record)));
    llvm::SetVector<Value> inputs(llvm::from_range, op.getInputs());
    op.erase();
    for (Value input : inputs)
      if (input.use_empty() && input.getDefiningOp<ConstantOp>())
        input.getDefiningOp()->erase();
  }
}

namespace {
struct FoldConstants : crimp::tfl::impl::FoldConstantsPassBase<FoldConstants> {
  void runOnOperation() override {
    BufferTable buffers(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      foldFunction(function, buffers);
  }
};
} // namespace
