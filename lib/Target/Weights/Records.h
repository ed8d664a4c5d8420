//===- Records.h - Constants as the runtime sees them -----------*- C++ -*-===//

#ifndef CRIMP_LIB_TARGET_WEIGHTS_RECORDS_H
#define CRIMP_LIB_TARGET_WEIGHTS_RECORDS_H

#include "crimp/Runtime/Manifest.h"
#include "crimp/Target/Weights/Weights.h"

namespace crimp {

inline runtime::Bytes toBytes(llvm::ArrayRef<uint8_t> bytes) {
  return {bytes.data(), bytes.size()};
}

inline uint32_t getChecksum(const Weights::Constant &constant) {
  return runtime::getChecksum(toBytes(constant.data),
                              toBytes(constant.ancillary));
}

} // namespace crimp

#endif // CRIMP_LIB_TARGET_WEIGHTS_RECORDS_H
