//===- TFLite.h - A thin carrier for TFLite graphs --------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_TFLITE_IR_TFLITE_H
#define CRIMP_DIALECT_TFLITE_IR_TFLITE_H

#include "crimp/Dialect/Crimp/IR/Fields.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"

#include "crimp/Dialect/TFLite/IR/TFLiteDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "crimp/Dialect/TFLite/IR/TFLiteTypes.h.inc"

#define GET_OP_CLASSES
#include "crimp/Dialect/TFLite/IR/TFLiteOps.h.inc"

namespace crimp::tfl {

constexpr llvm::StringLiteral kFieldsAttr = "tfl.fields";
constexpr llvm::StringLiteral kOutsideAttr = "tfl.outside";
/// Among an operator's fields: the lowest version that its code may have.
constexpr llvm::StringLiteral kLeastVersion = "least_version";
constexpr llvm::StringLiteral kDecodeCode = "TFLM_DECODE";
/// The metadata entry that fixes tensors' places in TFLM's arena. Each place is
/// kept in its tensor's record, as `offline_offset`.
constexpr llvm::StringLiteral kOfflinePlan = "OfflineMemoryAllocation";

/// Null if the module has none.
ModelOp getModel(mlir::ModuleOp module);

/// The fields of an operator, decode, subgraph, buffer or model.
Fields getFields(mlir::Operation *op);
void setFields(mlir::Operation *op, const Fields &fields);

Fields getFields(mlir::Value tensor);
Fields getQuantization(mlir::Value tensor);
/// Those of the first channel; 1 and 0 for a tensor that is not quantized.
std::pair<float, int64_t> getScaleAndZeroPoint(mlir::Value tensor);

/// The index of DECODE among a model's operator codes, if it is there. The
/// codes of all operators that crimp adds start at it, and a model's own come
/// before.
std::optional<int64_t>
getFirstAddedOpcode(llvm::ArrayRef<mlir::Attribute> codes);

/// The channels that TFLM derives from a tensor's quantization.
ChannelsAttr getChannels(RecordAttr record);

bool isTflm(TargetAttr target);

/// Whether `op` is a RESHAPE whose output states the whole new shape. TFLM then
/// reads neither its second operand nor its options.
bool hasFixedReshape(OperatorOp op);

/// The output channels of a FULLY_CONNECTED or CONV_2D whose constant weights,
/// bias and quantization can be cut along them without changing a bit; else 0.
int64_t getSliceableChannels(OperatorOp op);

/// The most inputs that TFLM's CONCATENATION takes.
constexpr size_t kMaxConcatenated = 10;

/// Replaces runs of `parts` with `join(run)` until one concatenation can take
/// what is left. Joins as few as it can, since each join is a copy.
template <typename Part, typename Join>
void reduceConcatenations(llvm::SmallVectorImpl<Part> &parts, Join join) {
  for (size_t start = 0; parts.size() > kMaxConcatenated; ++start) {
    size_t count =
        std::min(kMaxConcatenated, parts.size() - kMaxConcatenated + 1);
    if (start + count > parts.size())
      start = 0;
    parts[start] = join(llvm::ArrayRef(parts).slice(start, count));
    parts.erase(parts.begin() + start + 1, parts.begin() + start + count);
  }
}

} // namespace crimp::tfl

#endif // CRIMP_DIALECT_TFLITE_IR_TFLITE_H
