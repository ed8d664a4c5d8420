//===- RecurrentCalls.cpp - Calls for layers with a state -----------------===//
//
// kernels/crimp_kernels.h says what each kernel takes.
//
//===----------------------------------------------------------------------===//

#include "CText.h"
#include "Program.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

std::pair<std::string, WeightOrder>
StepWriter::addMatrix(Value matrix, StringRef suffix, int64_t zero,
                      ArrayRef<int32_t> own, SmallVectorImpl<int32_t> &biases) {
  ArrayRef<uint8_t> weights = *buffers.getBytes(matrix);
  const int64_t rows = getShape(matrix)[0], depth = getShape(matrix)[1];
  for (int64_t row = 0; row < rows; ++row) {
    int64_t bias = own.empty() ? 0 : own[row];
    for (uint8_t weight : weights.slice(row * depth, depth))
      bias -= zero * int8_t(weight);
    biases.push_back(int32_t(bias));
  }
  LaidOutWeights laidOut = layOutMatrix(weights, rows, getIsa(op));
  return {addArray(Datum::Role::Weights, suffix, "int8_t",
                   std::move(laidOut.bytes)),
          laidOut.order};
}

LogicalResult StepWriter::write(SvdfOp svdf) {
  SmallVector<int32_t> parameters;
  auto [features, order] =
      addMatrix(svdf.getFeatures(), "_features", svdf.getRange().getInputZero(),
                {}, parameters);
  llvm::append_range(parameters, svdf.getBias());
  ArrayRef<int64_t> in = getShape(svdf.getInput()),
                    times = getShape(svdf.getTimes());
  Initializer fields;
  fields.add("batches", in[0])
      .add("inputs", in[1])
      .add("filters", times[0])
      .add("length", times[1])
      .add("rank", times[0] / getShape(svdf)[1])
      .add("to_memory",
           describeScale(svdf.getMultipliers()[0], svdf.getShifts()[0]))
      .add("to_output",
           describeScale(svdf.getMultipliers()[1], svdf.getShifts()[1]))
      .add("memory_zero", svdf.getMemoryZero())
      .add("range", describe(svdf.getRange()))
      .add("order", describe(order))
      .add("is_wide",
           svdf.getTimes().getType().getElementTypeBitWidth() == 16 ? 1 : 0);
  return addCall({addDescription("crimp_svdf_layer", 48, fields.str()),
                  features, getAddress(svdf.getTimes()),
                  addWords("_params", parameters),
                  getAddress(svdf.getMemory())},
                 0);
}

LogicalResult StepWriter::write(LstmOp lstm) {
  SmallVector<int32_t> biases;
  auto [weights, order] =
      addMatrix(lstm.getWeights(), "_weights", lstm.getRange().getInputZero(),
                lstm.getBias(), biases);
  auto [recurrent, recurrentOrder] =
      addMatrix(lstm.getRecurrentWeights(), "_recurrent",
                lstm.getRange().getOutputZero(), {}, biases);
  SmallVector<std::string> scales;
  for (auto [multiplier, shift] :
       llvm::zip_equal(lstm.getMultipliers(), lstm.getShifts()))
    scales.push_back(describeScale(multiplier, shift));
  auto listGates = [&](size_t first) {
    return Initializer::formatList(ArrayRef(scales).slice(first, 4));
  };

  ArrayRef<int64_t> in = getShape(lstm.getInput());
  const int isTimeMajor = lstm.getTimeMajor() ? 1 : 0;
  Initializer fields;
  fields.add("batches", in[isTimeMajor])
      .add("steps", in[1 - isTimeMajor])
      .add("inputs", in[2])
      .add("units", getShape(lstm)[2])
      .add("gates", Initializer::formatList({listGates(0), listGates(4)}))
      .add("kept", scales[8])
      .add("added", scales[9])
      .add("shown", scales[10])
      .add("cell_exponent", lstm.getCellExponent())
      .add("cell_limit", lstm.getCellLimit())
      .add("range", describe(lstm.getRange()))
      .add("orders",
           Initializer::formatList({describe(order), describe(recurrentOrder)}))
      .add("is_time_major", isTimeMajor);
  return addCall({addDescription("crimp_lstm_layer", 120, fields.str()),
                  weights, recurrent, addWords("_params", biases),
                  getAddress(lstm.getHidden()), getAddress(lstm.getCell())},
                 0);
}
