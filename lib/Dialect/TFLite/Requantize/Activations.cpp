//===- Activations.cpp - What a model computed, as real numbers -----------===//

#include "Activations.h"

#include "crimp/Dialect/TFLite/IR/TFLite.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// A soft softmax lets classes other than the first count too.
constexpr float kTemperature = 6;

FailureOr<Activations> Activations::sample(ModuleOp module,
                                           ArrayRef<Value> tensors,
                                           const Sampler &sampler) {
  FailureOr<std::vector<Array>> arrays = sampler(module, tensors);
  if (failed(arrays))
    return failure();
  Activations result;
  for (auto [value, array] : llvm::zip_equal(tensors, *arrays)) {
    result.sampleCount = array.type.shape.front();
    auto [scale, zeroPoint] = getScaleAndZeroPoint(value);
    result.tensors[value] = {std::move(array), scale, float(zeroPoint)};
  }
  return result;
}

void Activations::read(Value value, Index sample, Index start, Index count,
                       float *to) const {
  const Tensor &tensor = tensors.at(value);
  const Array &array = tensor.values;
  start += sample * Index(array.type.getElementCount() / sampleCount);
  bool isInt8 = array.type.kind == 'i' && array.type.elementSize == 1;
  for (Index i = 0; i < count; ++i)
    to[i] = tensor.scale * ((isInt8 ? float(int8_t(array.bytes[start + i]))
                                    : float(array.getNumber(start + i))) -
                            tensor.zeroPoint);
}

Vector Activations::get(Value tensor, Index sample) const {
  Vector values(cast<RankedTensorType>(tensor.getType()).getNumElements());
  read(tensor, sample, 0, values.size(), values.data());
  return values;
}

Objective::Objective(func::FuncOp function) {
  for (Value result : function.front().getTerminator()->getOperands()) {
    auto op = result.getDefiningOp<OperatorOp>();
    while (op && op.is({"DEQUANTIZE", "QUANTIZE", "RESHAPE", "SQUEEZE"}) &&
           op.getInput(0)) {
      result = op.getInput(0);
      op = result.getDefiningOp<OperatorOp>();
    }
    // Saturation would hide most of what these two are given.
    bool isSquashed = op && op.is({"SOFTMAX", "LOGISTIC"}) && op.getInput(0);
    Value tensor = isSquashed ? op.getInput(0) : result;
    auto type = dyn_cast<RankedTensorType>(tensor.getType());
    if (!op || !type || getByteSize(type).value_or(0) == 0 ||
        llvm::is_contained(tensors, tensor))
      continue;
    tensors.push_back(tensor);
    areLogits.push_back(isSquashed && op.is({"SOFTMAX"}) && type.getRank() > 0);
  }
}

void Objective::calibrate(const Activations &original) {
  variances.clear();
  for (Value tensor : tensors) {
    Matrix all(original.getSampleCount(), original.get(tensor, 0).size());
    for (Index sample = 0; sample < all.rows(); ++sample)
      all.row(sample) = original.get(tensor, sample);
    float variance = (all.rowwise() - all.colwise().mean()).squaredNorm() +
                     (1e-3F * all.squaredNorm());
    variances.push_back(std::isnormal(variance) ? variance / float(all.rows())
                                                : 1);
  }
}

Matrix Objective::getProbabilities(size_t index, const Vector &logits) const {
  Index classes =
      cast<RankedTensorType>(tensors[index].getType()).getShape().back();
  Matrix rows = Eigen::Map<const Matrix>(logits.data(), logits.size() / classes,
                                         classes) /
                kTemperature;
  for (auto row : rows.rowwise()) {
    row = (row.array() - row.maxCoeff()).exp();
    row /= row.sum();
  }
  return rows;
}

Vector Objective::getProbe(size_t index, const Vector &values,
                           std::mt19937 &random) const {
  Vector probe(values.size());
  for (float &sign : probe)
    sign = random() % 2 ? 1 : -1;
  if (!areLogits[index])
    return probe / std::sqrt(variances[index]);

  Matrix chances = getProbabilities(index, values);
  Eigen::Map<Matrix> rows(probe.data(), chances.rows(), chances.cols());
  rows.array() *= chances.array().sqrt();
  for (Index i = 0; i < rows.rows(); ++i)
    rows.row(i) -= rows.row(i).sum() * chances.row(i);
  return probe / kTemperature;
}

double Objective::measure(const Activations &original, const Objective &theirs,
                          const Activations &changed) const {
  double sum = 0;
  for (auto [index, tensor] : llvm::enumerate(tensors)) {
    for (Index sample = 0; sample < original.getSampleCount(); ++sample) {
      Vector values = original.get(tensor, sample);
      Vector change = changed.get(theirs.tensors[index], sample) - values;
      if (!areLogits[index]) {
        sum += change.squaredNorm() / variances[index];
        continue;
      }
      Matrix chances = getProbabilities(index, values);
      Eigen::Map<Matrix> rows(change.data(), chances.rows(), chances.cols());
      Matrix weighted = chances.cwiseProduct(rows);
      sum += (weighted.cwiseProduct(rows).sum() -
              weighted.rowwise().sum().squaredNorm()) /
             (kTemperature * kTemperature);
    }
  }
  return sum / double(2 * original.getSampleCount());
}
