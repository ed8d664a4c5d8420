//===- Prune.h - A bit mask over the values that are kept -------*- C++ -*-===//

#ifndef CRIMP_CODEC_PRUNE_H
#define CRIMP_CODEC_PRUNE_H

#include "crimp/Codec/Codec.h"

namespace crimp {

EncodedSize getPrunedSize(const TensorView &tensor);

/// Leaves out every element that equals its channel's zero point.
Encoded encodePruned(const TensorView &tensor);

} // namespace crimp

#endif // CRIMP_CODEC_PRUNE_H
