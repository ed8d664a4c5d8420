//===- Drift.cpp - Weights that an approximation has lost -----------------===//

#include "Lossy/Drift.h"

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"

#include <map>

using namespace mlir;
using namespace crimp;

/// The int8 weights among `changed`. A palette of floats is never so far off.
static std::map<TensorSet::key_type, ConstantOp>
findWeights(ModuleOp module, const TensorSet &changed) {
  std::map<TensorSet::key_type, ConstantOp> weights;
  for (auto [position, function] :
       llvm::enumerate(module.getOps<func::FuncOp>())) {
    for (ConstantOp constant : function.getOps<ConstantOp>()) {
      TensorSet::key_type place(position,
                                getRecord(constant).getIndex().value_or(-1));
      if (changed.count(place) &&
          constant.getType().getElementType().isSignlessInteger(8))
        weights[place] = constant;
    }
  }
  return weights;
}

static std::vector<float> dequantize(ConstantOp constant,
                                     const BufferTable &buffers) {
  Fields quantization = tfl::getQuantization(constant);
  ArrayRef<float> scales = quantization.getVector<float>("scale");
  ArrayRef<int64_t> shape = constant.getType().getShape();
  size_t run = 1;
  for (int64_t size : shape.drop_front(std::min<size_t>(
           quantization.getInt("quantized_dimension") + 1, shape.size())))
    run *= size;
  std::vector<float> values;
  for (auto [i, byte] : llvm::enumerate(buffers.lookup(constant).getBytes()))
    values.push_back(float(int8_t(byte)) *
                     (scales.empty() ? 1 : scales[(i / run) % scales.size()]));
  return values;
}

void crimp::warnOfLostLayers(ModuleOp original, ModuleOp approximate,
                             const TensorSet &changed) {
  BufferTable oldBuffers(original);
  BufferTable newBuffers(approximate);
  auto oldWeights = findWeights(original, changed);
  for (auto [place, constant] : findWeights(approximate, changed)) {
    double error = 0;
    double whole = 0;
    for (auto [before, after] :
         llvm::zip_equal(dequantize(oldWeights.at(place), oldBuffers),
                         dequantize(constant, newBuffers))) {
      error += double(before - after) * (before - after);
      whole += double(before) * before;
    }
    if (whole > 0 && error >= whole)
      emitWarning(original.getLoc())
          << describeTensor(oldWeights.at(place))
          << " is now no closer to its weights than all zeros would be, and "
             "nothing has measured the effect; give --calibration, or a larger "
             "--max-size";
  }
}
