//===- CmsisNnLimits.h - Where CMSIS-NN and the reference part --*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_CMSISNNLIMITS_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_CMSISNNLIMITS_H

#include "crimp/Dialect/TFLite/IR/TFLite.h"

namespace crimp::tfl {

constexpr llvm::StringLiteral kUseReferenceKernel =
    "; build that kernel from the reference sources, and use "
    "--target=tflm-reference";

/// What `op` is, if the reference kernels run it and CMSIS-NN refuses it, fails
/// or hangs. It completes "CMSIS-NN has no".
std::optional<std::string> findCmsisNnGap(OperatorOp op);

/// What `op` is, if CMSIS-NN runs it and gives wrong results with no error.
std::optional<std::string> findCmsisNnFault(OperatorOp op, bool mayHaveHelium);

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_CMSISNNLIMITS_H
