//===- SelfTest.h - A model that checks itself ------------------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_LAYERTOEMITC_SELFTEST_H
#define CRIMP_LIB_CONVERSION_LAYERTOEMITC_SELFTEST_H

#include "Program.h"

namespace crimp::layer {

/// The statements of NAME_self_test, one to a line. Its parameters must be at
/// hand as `arena` and `state`.
std::string formatSelfTest(const Program &program, llvm::StringRef name,
                           llvm::ArrayRef<uint32_t> answers);

} // namespace crimp::layer

#endif // CRIMP_LIB_CONVERSION_LAYERTOEMITC_SELFTEST_H
