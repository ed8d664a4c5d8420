//===- AxisCalls.cpp - Calls for layers that work along an axis -----------===//
//
// The headers of kernels/ say what each kernel takes.
//
//===----------------------------------------------------------------------===//

#include "CText.h"
#include "Program.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

LogicalResult StepWriter::write(SoftmaxOp softmax) {
  const int64_t depth = getShape(softmax).back();
  const int64_t count = getElementCount(softmax) / depth;
  if (holdsFloats(softmax)) {
    SmallVector<std::string> sizes = {std::to_string(count),
                                      std::to_string(depth)};
    if (!softmax.getLogarithm())
      sizes.push_back(formatFloat(softmax.getBeta().convertToFloat()));
    return addCall(sizes, 0);
  }
  Initializer fields;
  fields.add("count", count)
      .add("depth", depth)
      .add("table_length", int64_t(softmax.getTable().size()))
      .add("has_wide_output",
           softmax.getType().getElementTypeBitWidth() == 16 ? 1 : 0);
  if (softmax.getMultipliers() && softmax.getShifts())
    for (auto [field, multiplier, shift] :
         llvm::zip_equal(std::array{"forward", "backward"},
                         *softmax.getMultipliers(), *softmax.getShifts()))
      fields.add(field, describeScale(multiplier, shift));
  return addCall({addDescription("crimp_softmax_layer", 28, fields.str()),
                  step.form.kernel == Kernel::Softmax16
                      ? addArray(Datum::Role::Parameters, "_tables", "int16_t",
                                 toBytes<int16_t>(llvm::to_vector_of<int16_t>(
                                     softmax.getTable())))
                      : addWords("_exponentials", softmax.getTable())},
                 0);
}

LogicalResult StepWriter::write(SumOp sum) {
  ArrayRef<int64_t> shape = getShape(sum.getInput());
  Initializer fields;
  fields.add("outer", shape[0])
      .add("depth", shape[1])
      .add("inner", shape[2])
      .add("scale", describeScale(sum.getMultiplier(), sum.getShift()))
      .add("range", describe(sum.getRange()));
  return addCall(addDescription("crimp_sum_layer", 24, fields.str()), 0);
}

LogicalResult StepWriter::write(ReduceOp reduce) {
  Shape shape = getShape(reduce.getInput());
  Initializer fields;
  fields.add("outer", shape[0])
      .add("depth", shape[1])
      .add("inner", shape[2])
      .add("scale", describeScale(reduce.getMultiplier(), reduce.getShift()))
      .add("kind", "CRIMP_" + stringifyReduceKind(reduce.getKind()).upper())
      .add("type", describeType(reduce.getInput()));
  return addCall(addDescription("crimp_reduce_layer", 24, fields.str()), 0);
}

LogicalResult StepWriter::write(NormalizeOp normalize) {
  const int64_t depth = getShape(normalize).back();
  return addCall({std::to_string(getElementCount(normalize) / depth),
                  std::to_string(depth),
                  std::to_string(normalize.getInputZero())},
                 0);
}

LogicalResult StepWriter::write(MatmulOp matmul) {
  Shape shape = getShape(matmul);
  auto describeStrides = [](Value matrix, bool hasDepthFirst) {
    const std::string line = std::to_string(getShape(matrix)[2]);
    return hasDepthFirst ? "{1, " + line + "}" : "{" + line + ", 1}";
  };
  Initializer fields;
  fields.add("batches", shape[0])
      .add("rows", shape[1])
      .add("columns", shape[2])
      .add("depth", matmul.getDepth())
      .add("a_strides", describeStrides(matmul.getA(), matmul.getTransposesA()))
      .add("b_strides",
           describeStrides(matmul.getB(), !matmul.getTransposesB()))
      .add("scale", describeScale(matmul.getMultiplier(), matmul.getShift()))
      .add("range", describe(matmul.getRange()))
      .add("b_zero", matmul.getBZero());
  return addCall(addDescription("crimp_matmul_layer", 48, fields.str()), 0);
}
