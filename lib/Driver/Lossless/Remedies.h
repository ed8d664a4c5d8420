//===- Remedies.h - The flags that would give a smaller file ----*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSLESS_REMEDIES_H
#define CRIMP_LIB_DRIVER_LOSSLESS_REMEDIES_H

#include "Lossless/Compressor.h"

namespace crimp {

/// Notes on `error` what each looser flag would gain on its own, and then all
/// of them together. `reach` gives the smallest size under other flags.
void suggestRemedies(
    mlir::InFlightDiagnostic &error, const Compressor &result,
    llvm::function_ref<int64_t(const CompressOptions &)> reach);

/// What `result` gives up to keep within its limits on arena and time, or to
/// spare the firmware a kernel, where that is much.
std::vector<ForgoneSaving> findForgoneSavings(const Compressor &result);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSLESS_REMEDIES_H
