//===- RunSummary.h - The report on one run of compress ---------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSLESS_RUNSUMMARY_H
#define CRIMP_LIB_DRIVER_LOSSLESS_RUNSUMMARY_H

#include "Lossless/Compressor.h"

namespace crimp {

/// Also emits the remarks and the advice of the attempt that was kept.
CompressionSummary summarizeRun(const Compressor &result);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSLESS_RUNSUMMARY_H
