//===- Rules.h - How each TFLite operator becomes layers --------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_TFLITETOLAYER_RULES_H
#define CRIMP_LIB_CONVERSION_TFLITETOLAYER_RULES_H

#include "Operator.h"

namespace crimp::tfl {

struct Rule {
  llvm::StringLiteral code;
  void (*lower)(Operator &);
  /// Its table in the schema, if any option counts.
  llvm::StringLiteral options;
  /// A set of the element types that its data may have.
  unsigned types;
  unsigned leastInputs;
  unsigned mostInputs;
  /// The inputs that hold data. The function itself checks any others it reads.
  unsigned dataInputs = 1;
  unsigned firstDataInput = 0;
  unsigned mostOutputs = 1;

  mlir::ValueRange getData(OperatorOp op) const {
    mlir::ValueRange inputs = op.getInputs();
    return inputs.drop_front(std::min<size_t>(firstDataInput, inputs.size()))
        .take_front(dataInputs);
  }
  /// Checks the operands, and then lowers.
  void apply(Operator &op) const;
};

/// Null if there is none.
const Rule *findRule(OperatorOp op);

// Each may rely on its rule for the number of operands, and for the types and
// sizes of those that hold data.
void lowerAbs(Operator &op);
void lowerAdd(Operator &op);
void lowerAddMany(Operator &op);
void lowerAssignVariable(Operator &op);
void lowerBatchToSpace(Operator &op);
void lowerBroadcast(Operator &op);
void lowerCallOnce(Operator &op);
void lowerCast(Operator &op);
void lowerComparison(Operator &op);
void lowerConvolution(Operator &op);
void lowerCustom(Operator &op);
void lowerDepthToSpace(Operator &op);
void lowerDequantize(Operator &op);
void lowerDivide(Operator &op);
void lowerElu(Operator &op);
void lowerEmbeddingLookup(Operator &op);
void lowerExtremum(Operator &op);
void lowerFullyConnected(Operator &op);
void lowerFunction(Operator &op);
void lowerGather(Operator &op);
void lowerGatherNd(Operator &op);
void lowerHardSwish(Operator &op);
void lowerIf(Operator &op);
void lowerJoin(Operator &op);
void lowerLeakyRelu(Operator &op);
void lowerLstm(Operator &op);
void lowerMatmul(Operator &op);
void lowerMirrorPad(Operator &op);
void lowerMultiply(Operator &op);
void lowerNormalize(Operator &op);
void lowerNot(Operator &op);
void lowerPad(Operator &op);
void lowerPool(Operator &op);
void lowerPrelu(Operator &op);
void lowerProduct(Operator &op);
void lowerQuantize(Operator &op);
void lowerReadVariable(Operator &op);
void lowerReduce(Operator &op);
void lowerRelu(Operator &op);
void lowerRelu6(Operator &op);
void lowerReshape(Operator &op);
void lowerResize(Operator &op);
void lowerReverse(Operator &op);
void lowerRsqrt(Operator &op);
void lowerSelect(Operator &op);
void lowerSigmoid(Operator &op);
void lowerSlice(Operator &op);
void lowerSoftmax(Operator &op);
void lowerSpaceToBatch(Operator &op);
void lowerSpaceToDepth(Operator &op);
void lowerSplit(Operator &op);
void lowerSquaredDifference(Operator &op);
void lowerStridedSlice(Operator &op);
void lowerSum(Operator &op);
void lowerSvdf(Operator &op);
void lowerTile(Operator &op);
void lowerTranspose(Operator &op);
void lowerTransposedConvolution(Operator &op);
void lowerUnpack(Operator &op);
void lowerUpdateSlice(Operator &op);
void lowerWhile(Operator &op);
void lowerZeros(Operator &op);

} // namespace crimp::tfl

#endif // CRIMP_LIB_CONVERSION_TFLITETOLAYER_RULES_H
