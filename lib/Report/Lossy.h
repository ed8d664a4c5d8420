//===- Lossy.h - What the reports say about accuracy ------------*- C++ -*-===//

#ifndef CRIMP_LIB_REPORT_LOSSY_H
#define CRIMP_LIB_REPORT_LOSSY_H

#include "crimp/Report/Summary.h"
#include "llvm/Support/raw_ostream.h"

namespace crimp {

/// Such as "97.5%". Only a whole is "100.0%".
std::string formatAgreement(double share);
/// Such as "1.25%". Only nothing is "0.00%".
std::string formatError(double share);

/// What `--lossy` changed, at what cost in accuracy, and any sweep.
void printLossy(llvm::raw_ostream &os, const LossySummary &lossy);

/// The page's section for a sweep, which must not be empty: size against
/// agreement as SVG, with a mark for the file of `writtenBytes`.
void printCurve(llvm::raw_ostream &os, const LossySummary &lossy,
                int64_t writtenBytes);

} // namespace crimp

#endif // CRIMP_LIB_REPORT_LOSSY_H
