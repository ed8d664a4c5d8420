//===- Arithmetic.h - TFLM's fixed-point functions --------------*- C++ -*-===//
//
// These round where TFLM rounds, so better approximations would be wrong.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_CONVERSION_TFLITETOLAYER_ARITHMETIC_H
#define CRIMP_LIB_CONVERSION_TFLITETOLAYER_ARITHMETIC_H

#include "crimp/Dialect/Layer/Internal/Builder.h"

namespace crimp::tfl {

using layer::Scale;

/// The largest input that TFLM dares to scale into `integerBits`.
int32_t getRadius(Scale scale, int integerBits);

/// 1 / sqrt(value), for a value from 1 to 2^27.
Scale getInverseRoot(int32_t value);

/// The two tables of an int16 softmax.
llvm::SmallVector<int32_t> getSoftmax16Tables();

/// e^x with 31 fraction bits, for an `x` of at most 0 with 4 or 5 integer bits.
int32_t getExponential(int32_t x, int integerBits);
/// From 27 fraction bits to 31.
int32_t getLogistic(int32_t x);
int32_t getTanh(int32_t x);

/// `gate` takes 128 times `x` to units of 3 / 2^15, and `output` takes it to
/// the result's. Neither shift is below -15, and that of `output` is at most 0.
int32_t getHardSwish(int32_t x, Scale gate, Scale output);

} // namespace crimp::tfl

#endif // CRIMP_LIB_CONVERSION_TFLITETOLAYER_ARITHMETIC_H
