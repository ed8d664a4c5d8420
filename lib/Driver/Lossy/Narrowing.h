//===- Narrowing.h - Choose and prove precisions ----------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSY_NARROWING_H
#define CRIMP_LIB_DRIVER_LOSSY_NARROWING_H

#include "Lossy/LossySearch.h"

namespace crimp {

/// Narrows float weights as `options` ask, and runs the result beside `input`,
/// on which `lossless` has run. Gives nothing where no precision was named, and
/// narrowing is not needed or does less than a `LossySearch` can.
mlir::FailureOr<std::optional<LossySearch::Trial>>
narrowModel(const Model &input, const CompressOptions &options,
            const Compressor &lossless, LossySummary &summary);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSY_NARROWING_H
