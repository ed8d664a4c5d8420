//===- Rules.cpp - How each TFLite operator becomes layers ----------------===//
//
// utils/derive_reference.py makes the manual's table of operators from this
// one.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

constexpr unsigned kBool = 1, kU8 = 2, kI8 = 4, kI16 = 8, kI32 = 16, kF32 = 32;
constexpr unsigned kAll = kBool | kU8 | kI8 | kI16 | kI32 | kF32;
/// Without it, data and results are all of one type. With it, the set is for
/// the first input that holds data, and the function checks the rest.
constexpr unsigned kMixed = 64;
constexpr unsigned kMany = UINT_MAX;

// clang-format off
constexpr Rule kRules[] = {
    {"ABS", lowerAbs, "", kI8 | kI16 | kF32, 1, 1},
    {"ADD", lowerAdd, "AddOptions", kI8 | kI16 | kI32 | kF32, 2, 2, 2},
    {"ADD_N", lowerAddMany, "", kF32, 2, kMany, kMany},
    {"ARG_MAX", lowerReduce, "", kI8 | kI16 | kI32 | kF32 | kMixed, 2, 2},
    {"ARG_MIN", lowerReduce, "", kI8 | kI16 | kI32 | kF32 | kMixed, 2, 2},
    {"ASSIGN_VARIABLE", lowerAssignVariable, "", kAll, 2, 2, 1, 1, 0},
    {"AVERAGE_POOL_2D", lowerPool, "Pool2DOptions", kI8 | kI16 | kF32, 1, 1},
    {"BATCH_MATMUL", lowerMatmul, "BatchMatMulOptions", kI8 | kI16 | kF32, 2, 2},
    {"BATCH_TO_SPACE_ND", lowerBatchToSpace, "", kAll, 3, 3},
    {"BROADCAST_TO", lowerBroadcast, "", kAll, 2, 2},
    {"CALL_ONCE", lowerCallOnce, "CallOnceOptions", kAll, 0, 0, 0, 0, 0},
    {"CAST", lowerCast, "", kAll | kMixed, 1, 1},
    {"CEIL", lowerFunction, "", kF32, 1, 1},
    {"CONCATENATION", lowerJoin, "ConcatenationOptions", kAll, 1, kMany, kMany},
    {"CONV_2D", lowerConvolution, "Conv2DOptions", kI8 | kI16 | kF32, 2, 3},
    {"COS", lowerFunction, "", kF32, 1, 1},
    {"DEPTHWISE_CONV_2D", lowerConvolution, "DepthwiseConv2DOptions", kI8 | kI16 | kF32, 2, 3},
    {"DEPTH_TO_SPACE", lowerDepthToSpace, "DepthToSpaceOptions", kAll, 1, 1},
    {"DEQUANTIZE", lowerDequantize, "", kU8 | kI8 | kI16 | kMixed, 1, 1},
    {"DIV", lowerDivide, "DivOptions", kI32 | kF32, 2, 2, 2},
    {"DYNAMIC_UPDATE_SLICE", lowerUpdateSlice, "", kAll | kMixed, 3, 3, 3},
    {"ELU", lowerElu, "", kI8 | kF32, 1, 1},
    {"EMBEDDING_LOOKUP", lowerEmbeddingLookup, "", kI8 | kF32 | kMixed, 2, 2, 0},
    {"EQUAL", lowerComparison, "", kBool | kI8 | kI32 | kF32 | kMixed, 2, 2, 2},
    {"EXP", lowerFunction, "", kF32, 1, 1},
    {"EXPAND_DIMS", lowerReshape, "", kAll, 2, 2},
    {"FILL", lowerBroadcast, "", kAll, 2, 2, 1, 1},
    {"FLOOR", lowerFunction, "", kF32, 1, 1},
    {"FLOOR_DIV", lowerDivide, "", kF32, 2, 2, 2},
    {"FLOOR_MOD", lowerDivide, "", kF32, 2, 2, 2},
    {"FULLY_CONNECTED", lowerFullyConnected, "FullyConnectedOptions", kI8 | kI16 | kF32, 2, 3},
    {"GATHER", lowerGather, "GatherOptions", kAll | kMixed, 2, 2, 2},
    {"GATHER_ND", lowerGatherNd, "", kAll | kMixed, 2, 2, 2},
    {"GREATER", lowerComparison, "", kBool | kI8 | kI32 | kF32 | kMixed, 2, 2, 2},
    {"GREATER_EQUAL", lowerComparison, "", kBool | kI8 | kI32 | kF32 | kMixed, 2, 2, 2},
    {"HARD_SWISH", lowerHardSwish, "", kI8 | kF32, 1, 1},
    {"IF", lowerIf, "IfOptions", kAll | kMixed, 1, kMany, kMany, 0, kMany},
    {"L2_NORMALIZATION", lowerNormalize, "L2NormOptions", kI8 | kF32, 1, 1},
    {"L2_POOL_2D", lowerPool, "Pool2DOptions", kF32, 1, 1},
    {"LEAKY_RELU", lowerLeakyRelu, "LeakyReluOptions", kI8 | kI16 | kF32, 1, 1},
    {"LESS", lowerComparison, "", kBool | kI8 | kI32 | kF32 | kMixed, 2, 2, 2},
    {"LESS_EQUAL", lowerComparison, "", kBool | kI8 | kI32 | kF32 | kMixed, 2, 2, 2},
    {"LOG", lowerFunction, "", kF32, 1, 1},
    {"LOGICAL_AND", lowerExtremum, "", kBool, 2, 2, 2},
    {"LOGICAL_NOT", lowerNot, "", kBool, 1, 1},
    {"LOGICAL_OR", lowerExtremum, "", kBool, 2, 2, 2},
    {"LOGISTIC", lowerSigmoid, "", kI8 | kI16 | kF32, 1, 1},
    {"LOG_SOFTMAX", lowerSoftmax, "", kI8 | kF32, 1, 1},
    {"MAXIMUM", lowerExtremum, "", kI8 | kI16 | kI32 | kF32, 2, 2, 2},
    {"MAX_POOL_2D", lowerPool, "Pool2DOptions", kI8 | kI16 | kF32, 1, 1},
    {"MEAN", lowerSum, "", kI8 | kI16 | kF32, 2, 2},
    {"MINIMUM", lowerExtremum, "", kI8 | kI16 | kI32 | kF32, 2, 2, 2},
    {"MIRROR_PAD", lowerMirrorPad, "MirrorPadOptions", kAll, 2, 2},
    {"MUL", lowerMultiply, "MulOptions", kI8 | kI16 | kI32 | kF32, 2, 2, 2},
    {"NEG", lowerProduct, "", kF32, 1, 1},
    {"NOT_EQUAL", lowerComparison, "", kBool | kI8 | kI32 | kF32 | kMixed, 2, 2, 2},
    {"PACK", lowerJoin, "PackOptions", kAll, 1, kMany, kMany},
    {"PAD", lowerPad, "", kI8 | kI16 | kI32 | kF32, 2, 3},
    {"PADV2", lowerPad, "", kI8 | kI16 | kI32 | kF32, 2, 3},
    {"PRELU", lowerPrelu, "", kI8 | kI16 | kF32 | kMixed, 2, 2, 2},
    {"QUANTIZE", lowerQuantize, "", kU8 | kI8 | kI16 | kI32 | kF32 | kMixed, 1, 1},
    {"READ_VARIABLE", lowerReadVariable, "", kAll, 1, 1, 0},
    {"REDUCE_ALL", lowerReduce, "", kBool, 2, 2},
    {"REDUCE_ANY", lowerReduce, "", kBool, 2, 2},
    {"REDUCE_MAX", lowerReduce, "", kI8 | kI16 | kI32 | kF32, 2, 2},
    {"REDUCE_MIN", lowerReduce, "", kI8 | kI16 | kI32 | kF32, 2, 2},
    {"RELU", lowerRelu, "", kI8 | kI16 | kF32, 1, 1},
    {"RELU6", lowerRelu6, "", kI8 | kI16 | kF32, 1, 1},
    {"RESHAPE", lowerReshape, "", kAll, 1, 2},
    {"RESIZE_BILINEAR", lowerResize, "ResizeBilinearOptions", kI8 | kF32, 2, 2},
    {"RESIZE_NEAREST_NEIGHBOR", lowerResize, "ResizeNearestNeighborOptions", kI8 | kI16 | kF32, 2, 2},
    {"REVERSE_V2", lowerReverse, "", kAll, 2, 2},
    {"ROUND", lowerFunction, "", kF32, 1, 1},
    {"RSQRT", lowerRsqrt, "", kI8 | kF32, 1, 1},
    {"SELECT", lowerSelect, "", kAll | kMixed, 3, 3, 3},
    {"SELECT_V2", lowerSelect, "", kAll | kMixed, 3, 3, 3},
    {"SIN", lowerFunction, "", kF32, 1, 1},
    {"SLICE", lowerSlice, "", kAll, 3, 3},
    {"SOFTMAX", lowerSoftmax, "SoftmaxOptions", kI8 | kI16 | kF32 | kMixed, 1, 1},
    {"SPACE_TO_BATCH_ND", lowerSpaceToBatch, "", kAll, 3, 3},
    {"SPACE_TO_DEPTH", lowerSpaceToDepth, "SpaceToDepthOptions", kAll, 1, 1},
    {"SPLIT", lowerSplit, "", kAll, 2, 2, 1, 1, kMany},
    {"SPLIT_V", lowerSplit, "", kAll, 3, 3, 1, 0, kMany},
    {"SQRT", lowerFunction, "", kF32, 1, 1},
    {"SQUARE", lowerProduct, "", kF32, 1, 1},
    {"SQUARED_DIFFERENCE", lowerSquaredDifference, "", kI8 | kI16 | kI32 | kF32, 2, 2, 2},
    {"SQUEEZE", lowerReshape, "", kAll, 1, 1},
    {"STRIDED_SLICE", lowerStridedSlice, "StridedSliceOptions", kAll, 4, 4},
    {"SUB", lowerAdd, "SubOptions", kI8 | kI16 | kI32 | kF32, 2, 2, 2},
    {"SUM", lowerSum, "", kI8 | kI16 | kF32, 2, 2},
    {"SVDF", lowerSvdf, "SVDFOptions", kI8 | kF32, 5, 5},
    {"TANH", lowerSigmoid, "", kI8 | kI16 | kF32, 1, 1},
    {"TILE", lowerTile, "", kAll, 2, 2},
    {"TRANSPOSE", lowerTranspose, "", kAll, 2, 2},
    {"TRANSPOSE_CONV", lowerTransposedConvolution, "TransposeConvOptions", kI8 | kI16 | kF32, 3, 4, 1, 2},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", lowerLstm, "UnidirectionalSequenceLSTMOptions", kI8 | kI16 | kF32, 24, 24},
    {"UNPACK", lowerUnpack, "UnpackOptions", kAll, 1, 1, 1, 0, kMany},
    {"WHILE", lowerWhile, "WhileOptions", kAll | kMixed, 1, kMany, kMany, 0, kMany},
    {"ZEROS_LIKE", lowerZeros, "", kAll, 1, 1, 0},
};
// clang-format on

constexpr Rule kCustomRule = {"",    lowerCustom, "", kAll | kMixed, 0,
                              kMany, 0,           0,  kMany};

const Rule *tfl::findRule(OperatorOp op) {
  if (op.getCustom())
    return &kCustomRule;
  const Rule *rule = llvm::find_if(
      kRules, [&](const Rule &rule) { return op.is({rule.code}); });
  return rule == std::end(kRules) ? nullptr : rule;
}

/// `tensor` must be one that layers can hold.
static unsigned getTypeBit(Value tensor) {
  Type type = getElementTypeOrSelf(tensor);
  if (type.isF32() || type.isUnsignedInteger())
    return type.isF32() ? kF32 : kU8;
  return type.isInteger(1) ? kBool : kI8 * type.getIntOrFloatBitWidth() / 8;
}

/// Whether TFLM would overwrite elements of an input that it has yet to read.
static bool overwritesInput(OperatorOp op, ValueRange data) {
  if (op.is({"ADD", "SUB", "MUL", "MAXIMUM", "MINIMUM", "PRELU", "RELU",
             "RELU6", "LEAKY_RELU", "HARD_SWISH", "LOGISTIC", "TANH",
             "QUANTIZE", "RESHAPE", "SOFTMAX", "LOG_SOFTMAX"}))
    return false;
  DenseSet<int64_t> read;
  for (Value input : data)
    if (auto index = getRecord(input).getIndex())
      read.insert(*index);
  return llvm::any_of(op.getResults(), [&](Value result) {
    return read.contains(getRecord(result).getIndex().value_or(-1));
  });
}

void Rule::apply(Operator &op) const {
  const size_t inputs = op.source.getInputs().size(),
               outputs = op.source.getNumResults();
  if (!op.expect(inputs >= leastInputs && inputs <= mostInputs &&
                     outputs >= std::min(mostOutputs, 1U) &&
                     outputs <= mostOutputs,
                 "has the wrong number of inputs or outputs"))
    return;
  SmallVector<Value> tensors(getData(op.source));
  llvm::append_range(tensors, op.source.getResults());
  for (Value tensor : tensors) {
    const std::string cause = op.to.whyNotHeld(tensor);
    if (!op.expect(cause.empty(), cause))
      return;
    if ((types & kMixed) != 0 && tensor != tensors.front())
      continue;
    op.expect((types & getTypeBit(tensor)) != 0, describeElements(tensor));
    op.expect(getTypeBit(tensor) == getTypeBit(tensors.front()),
              "mixes element types");
  }
  if (op.expect(!overwritesInput(op.source, getData(op.source)),
                "overwrites its own input"))
    lower(op);
}
