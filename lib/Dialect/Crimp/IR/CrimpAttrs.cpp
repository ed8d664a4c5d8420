//===- CrimpAttrs.cpp - The crimp dialect and its attributes --------------===//

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"
#include "crimp/Dialect/Crimp/Internal/Origins.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace crimp;

#include "crimp/Dialect/Crimp/IR/CrimpDialect.cpp.inc"
#include "crimp/Dialect/Crimp/IR/CrimpEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "crimp/Dialect/Crimp/IR/CrimpAttrs.cpp.inc"

namespace {
/// Bytecode stores other attributes as text, which would lose the resources
/// among a record's fields.
struct RecordBytecode : BytecodeDialectInterface {
  explicit RecordBytecode(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}
  static constexpr uint64_t kRecordCode = 0;

  LogicalResult writeAttribute(Attribute attribute,
                               DialectBytecodeWriter &writer) const override {
    auto record = dyn_cast<RecordAttr>(attribute);
    if (!record)
      return failure();
    writer.writeVarInt(kRecordCode);
    writer.writeVarInt(record.getIndex() ? 1 : 0);
    writer.writeSignedVarInt(record.getIndex().value_or(0));
    writer.writeOptionalAttribute(record.getName());
    writer.writeOptionalAttribute(record.getFields());
    return success();
  }

  Attribute readAttribute(DialectBytecodeReader &reader) const override {
    uint64_t code = 0;
    uint64_t hasIndex = 0;
    int64_t index = 0;
    StringAttr name;
    DictionaryAttr fields;
    if (failed(reader.readVarInt(code)) || code != kRecordCode ||
        failed(reader.readVarInt(hasIndex)) ||
        failed(reader.readSignedVarInt(index)) ||
        failed(reader.readOptionalAttribute(name)) ||
        failed(reader.readOptionalAttribute(fields))) {
      reader.emitError("malformed crimp attribute");
      return nullptr;
    }
    return RecordAttr::get(getContext(),
                           hasIndex ? std::optional(index) : std::nullopt, name,
                           fields);
  }
};

/// A fetch counts in the constants of its own function.
struct Inliner : DialectInlinerInterface {
  explicit Inliner(Dialect *dialect) : DialectInlinerInterface(dialect) {}

  using DialectInlinerInterface::isLegalToInline;
  bool isLegalToInline(Operation *op, Region *, bool,
                       IRMapping &) const override {
    return !isa<FetchOp>(op);
  }
};
} // namespace

void CrimpDialect::initialize() {
  addInterfaces<RecordBytecode, Inliner>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "crimp/Dialect/Crimp/IR/CrimpAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "crimp/Dialect/Crimp/IR/CrimpOps.cpp.inc"
      >();
}

LogicalResult CrimpDialect::verifyOperationAttribute(Operation *op,
                                                     NamedAttribute attribute) {
  if (attribute.getName() == kSegmentAlignmentAttr) {
    auto alignment = dyn_cast<IntegerAttr>(attribute.getValue());
    if (!alignment || !alignment.getValue().isStrictlyPositive())
      return op->emitError(
          "'crimp.segment_alignment' must be a positive integer");
    return success();
  }
  if (attribute.getName() == kConstantsAttr)
    return isa<ArrayAttr>(attribute.getValue())
               ? success()
               : op->emitError("'crimp.constants' must be an array");
  if (attribute.getName() == kDeviceAttr)
    return isa<ModuleOp>(op) && findDevice(cast<ModuleOp>(op))
               ? success()
               : op->emitError(
                     "'crimp.device' must name a known device, on a module");
  if (attribute.getName() == kOriginsAttr)
    return isa<DenseI64ArrayAttr>(attribute.getValue())
               ? success()
               : op->emitError("'crimp.origins' must be an array of i64");
  if (attribute.getName() == kArenaBytesAttr)
    return isa<IntegerAttr>(attribute.getValue())
               ? success()
               : op->emitError("'crimp.arena_bytes' must be an integer");
  if (attribute.getName() != TargetAttr::kAttrName)
    return op->emitError() << "unknown attribute " << attribute.getName();
  if (!isa<ModuleOp>(op) || !isa<TargetAttr>(attribute.getValue()))
    return op->emitError("'crimp.target' must be a #crimp.target on a module");
  return success();
}

LogicalResult ChannelsAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   int64_t axis, int64_t count,
                                   DenseI64ArrayAttr zeroPoints) {
  if (count < 1)
    return emitError() << "expected at least one channel, found " << count;
  if (zeroPoints && zeroPoints.size() != count)
    return emitError() << "expected " << count << " zero points, found "
                       << zeroPoints.size();
  return success();
}

LogicalResult PlanAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               Codec codec, unsigned width, bool perChannel,
                               std::optional<int64_t> table, int64_t slice) {
  const CodecInfo &info = getCodecInfo(codec);
  if (info.maxWidth == 0 && width != 0)
    return emitError() << "only lut and huffman take 'width'";
  if (width < info.minWidth || width > info.maxWidth)
    return emitError() << "expected a width "
                       << (info.minWidth
                               ? "from " + std::to_string(info.minWidth) +
                                     " to "
                               : "of at most ")
                       << info.maxWidth << ", found " << width;
  if (perChannel && !info.indexesTables())
    return emitError() << "only lut takes 'per_channel'";
  if (table && !info.sharesCodes())
    return emitError() << "only huffman takes 'table'";
  if (slice < 0 || slice == 1)
    return emitError() << "expected slices of at least 2 channels, found "
                       << slice;
  return success();
}

double CostsAttr::getDecodeNanoseconds(Codec codec, int64_t elementCount,
                                       double links) const {
  int64_t picoseconds = 0;
  switch (getCodecInfo(codec).pace) {
  case CodecInfo::Pace::LookUp:
    picoseconds = getLutPs();
    break;
  case CodecInfo::Pace::PrefixCode:
    picoseconds = getHuffmanPs();
    break;
  case CodecInfo::Pace::Mask:
    picoseconds = getPrunePs();
    break;
  }
  return ((double(elementCount) * double(picoseconds)) +
          (links * double(getLinkPs()))) /
         1000;
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringAttr name, ArrayAttr codecs,
                                 ArrayAttr elementTypes, int64_t alignment,
                                 CostsAttr costs, bool byteTables) {
  for (Attribute codec : codecs) {
    auto text = dyn_cast<StringAttr>(codec);
    if (!text || !symbolizeCodec(text))
      return emitError() << "unknown codec " << codec;
  }
  if (!llvm::all_of(elementTypes, llvm::IsaPred<TypeAttr>))
    return emitError() << "expected element types, found " << elementTypes;
  if (alignment < 1 || !llvm::isPowerOf2_64(alignment))
    return emitError() << "expected an alignment that is a power of two, found "
                       << alignment;
  return success();
}
