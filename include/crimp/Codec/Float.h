//===- Float.h - Floats as byte planes, entropy-coded -----------*- C++ -*-===//

#ifndef CRIMP_CODEC_FLOAT_H
#define CRIMP_CODEC_FLOAT_H

#include "crimp/Codec/Codec.h"

namespace crimp {

/// Both take elements of two or four bytes.
EncodedSize getFloatSize(const TensorView &tensor);

/// Splits the elements into byte planes, and codes those that gain from it:
/// the exponents, and the low bits of values that were once narrower.
Encoded encodeFloat(const TensorView &tensor);

} // namespace crimp

#endif // CRIMP_CODEC_FLOAT_H
