//===- Header.h - A model's interface ---------------------------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_LAYERTOEMITC_HEADER_H
#define CRIMP_LIB_CONVERSION_LAYERTOEMITC_HEADER_H

#include "Program.h"

namespace crimp::layer {

/// The text of NAME.h.
std::string formatHeader(const Program &program, llvm::StringRef name,
                         bool hasSelfTest);

} // namespace crimp::layer

#endif // CRIMP_LIB_CONVERSION_LAYERTOEMITC_HEADER_H
