//===- Header.h - A model's interface ---------------------------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_LAYERTOEMITC_HEADER_H
#define CRIMP_LIB_CONVERSION_LAYERTOEMITC_HEADER_H

#include "Program.h"
#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"

namespace crimp::layer {

/// The text of NAME.h.
std::string formatHeader(const Program &program,
                         const ConvertLayerToEmitCPassOptions &options);

} // namespace crimp::layer

#endif // CRIMP_LIB_CONVERSION_LAYERTOEMITC_HEADER_H
