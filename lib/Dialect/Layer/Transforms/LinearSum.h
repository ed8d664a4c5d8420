//===- LinearSum.h - A sum as one linear function ---------------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_LINEARSUM_H
#define CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_LINEARSUM_H

#include "crimp/Dialect/Layer/Internal/Layer.h"

namespace crimp::layer {

/// The three multipliers of an `add_linear` that equals `op` for every pair of
/// bytes, if the search finds any.
std::optional<std::array<int32_t, 3>> findLinearForm(BinaryOp op);

} // namespace crimp::layer

#endif // CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_LINEARSUM_H
