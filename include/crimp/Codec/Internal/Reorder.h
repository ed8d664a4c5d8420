//===- Reorder.h - The same code for another order --------------*- C++ -*-===//

#ifndef CRIMP_CODEC_INTERNAL_REORDER_H
#define CRIMP_CODEC_INTERNAL_REORDER_H

#include "crimp/Codec/Codec.h"

namespace crimp {

/// Encodes `reordered`, which has only values that `original` has, as `stream`
/// and `ancillary` encode `original`. A prefix code stays as it is, so tensors
/// that shared its table still do. Fails unless the result decodes rightly.
llvm::Expected<Encoded> encodeAlike(llvm::ArrayRef<uint8_t> stream,
                                    llvm::ArrayRef<uint8_t> ancillary,
                                    const TensorView &original,
                                    const TensorView &reordered);

} // namespace crimp

#endif // CRIMP_CODEC_INTERNAL_REORDER_H
