//===- Buffers.cpp - Finding, making and decoding bytes -------------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Runtime/Ancillary.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;
using llvm::createStringError;
using llvm::Expected;

static ElementsAttr makeResource(MLIRContext *context, const Twine &name,
                                 AsmResourceBlob blob) {
  auto type = RankedTensorType::get({int64_t(blob.getData().size())},
                                    IntegerType::get(context, 8));
  if (blob.getData().empty())
    return DenseElementsAttr::get(type, ArrayRef<int8_t>());
  return DenseResourceElementsAttr::get(type, name.str(), std::move(blob));
}

ElementsAttr crimp::referToBytes(MLIRContext *context, const Twine &name,
                                 ArrayRef<uint8_t> bytes) {
  return makeResource(context, name,
                      UnmanagedAsmResourceBlob::allocateInferAlign(bytes));
}

template <typename T>
static ArrayRef<uint8_t> asBytes(ArrayRef<T> bytes) {
  return {reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()};
}

std::optional<ArrayRef<uint8_t>> crimp::getRawBytes(ElementsAttr data) {
  if (data.empty())
    return ArrayRef<uint8_t>();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(data)) {
    if (const AsmResourceBlob *blob = resource.getRawHandle().getBlob())
      return asBytes(blob->getData());
    return std::nullopt;
  }
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(data);
  if (!dense || !dense.getElementType().isIntOrFloat() ||
      dense.getElementType().getIntOrFloatBitWidth() % 8 != 0)
    return std::nullopt;
  if (!dense.isSplat())
    return asBytes(dense.getRawData());

  // A splat stores one element. The context keeps the expansion alive.
  SmallVector<int8_t> expanded;
  for (int64_t i = 0; i < dense.size(); ++i)
    llvm::append_range(expanded, dense.getRawData());
  return asBytes(
      DenseI8ArrayAttr::get(data.getContext(), expanded).asArrayRef());
}

bool crimp::haveEqualContents(
    Attribute a, Attribute b,
    function_ref<bool(FlatSymbolRefAttr, FlatSymbolRefAttr)> isSameSymbol) {
  if (!a || !b || a.getTypeID() != b.getTypeID() || (a == b && !isSameSymbol))
    return a == b;
  auto isEqual = [&](Attribute x, Attribute y) {
    return haveEqualContents(x, y, isSameSymbol);
  };
  if (isSameSymbol && isa<FlatSymbolRefAttr>(a) && isa<FlatSymbolRefAttr>(b))
    return isSameSymbol(cast<FlatSymbolRefAttr>(a), cast<FlatSymbolRefAttr>(b));
  if (isa<DenseResourceElementsAttr>(a))
    return getRawBytes(cast<ElementsAttr>(a)) ==
           getRawBytes(cast<ElementsAttr>(b));
  if (isa<ArrayAttr>(a))
    return llvm::equal(cast<ArrayAttr>(a), cast<ArrayAttr>(b), isEqual);
  if (!isa<DictionaryAttr>(a))
    return a == b;
  return llvm::equal(cast<DictionaryAttr>(a), cast<DictionaryAttr>(b),
                     [&](NamedAttribute x, NamedAttribute y) {
                       return x.getName() == y.getName() &&
                              isEqual(x.getValue(), y.getValue());
                     });
}

Expected<ElementLayout> crimp::getElementLayout(RankedTensorType type,
                                                ChannelsAttr channels,
                                                Codec codec) {
  Type element = type.getElementType();
  unsigned bits = element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 0;
  if (!llvm::is_contained({1, 8, 16, 32, 64}, bits) || !getByteSize(type))
    return createStringError("its elements are not of 1, 2, 4 or 8 bytes");
  ElementLayout layout;
  layout.elementCount = type.getNumElements();
  layout.elementSize = llvm::divideCeil(bits, 8);
  const CodecInfo &info = getCodecInfo(codec);
  if (const char *reason =
          info.whyNotFor({isa<IntegerType>(element) ? ElementKind::Integer
                                                    : ElementKind::Float,
                          bits}))
    return createStringError(reason);
  if (info.needs == CodecInfo::Needs::Nothing)
    return layout;

  int64_t axis = channels.getAxis();
  int64_t count = channels.getCount();
  bool isLastAxis = axis == type.getRank() - 1 && count > 1;
  if (axis != 0 && !isLastAxis)
    return createStringError("its quantized axis is neither the first, nor the "
                             "last with several channels");
  if (count > 1 && (type.getRank() == 0 || type.getDimSize(axis) != count))
    return createStringError("its scales do not match its quantized axis");
  layout.channelCount = count;
  layout.channelAxis = axis;

  if (info.needs == CodecInfo::Needs::ZeroPoints && channels.getZeroPoints()) {
    for (int64_t zeroPoint : channels.getZeroPoints().asArrayRef()) {
      if (!element.isInteger(8) || !llvm::isInt<8>(zeroPoint))
        return createStringError("only int8 can be pruned to a zero point");
      layout.zeroPoints.push_back(int8_t(zeroPoint));
    }
  }
  return layout;
}

BufferTable::BufferTable(ModuleOp module) : module(module), symbols(module) {
  for (BufferOp buffer : module.getOps<BufferOp>())
    last = buffer;
}

BufferOp BufferTable::lookup(ConstantOp constant) const {
  return symbols.lookup<BufferOp>(constant.getBufferAttr().getAttr());
}

BufferOp BufferTable::lookup(Attribute symbol) const {
  auto reference = dyn_cast_if_present<FlatSymbolRefAttr>(symbol);
  return reference ? symbols.lookup<BufferOp>(reference.getAttr()) : nullptr;
}

unsigned BufferTable::getLutWidth(const DecodedTensor &tensor) const {
  ArrayRef<uint8_t> ancillary =
      getBytes(tensor.ancillary).value_or(ArrayRef<uint8_t>());
  if (ancillary.size() < sizeof(runtime::AncillaryHeader))
    return 0;
  return runtime::getLutWidth(
      ancillary[offsetof(runtime::AncillaryHeader, parameters)]);
}

std::optional<ArrayRef<uint8_t>> BufferTable::getBytes(Value value) const {
  if (auto constant = value.getDefiningOp<ConstantOp>())
    return lookup(constant).getBytes();
  return std::nullopt;
}

Expected<TensorView> BufferTable::getView(ConstantOp constant,
                                          Codec codec) const {
  Expected<ElementLayout> layout = getElementLayout(
      constant.getType(), constant.getChannelsOrSingle(), codec);
  if (!layout)
    return layout.takeError();
  if (lookup(constant).getKey())
    return createStringError("its bytes are in another file");
  if (layout->elementCount == 0)
    return createStringError("it has no elements");
  return TensorView{lookup(constant).getBytes(), std::move(*layout)};
}

Expected<Codec> BufferTable::getCodec(const DecodedTensor &tensor) const {
  std::optional<ArrayRef<uint8_t>> ancillary = getBytes(tensor.ancillary);
  if (!ancillary || ancillary->empty() || !getBytes(tensor.stream))
    return createStringError("its stream and ancillary data must be constants");
  if (std::optional<Codec> codec = symbolizeCodec(ancillary->front()))
    return *codec;
  return createStringError("decode type %u is unknown", ancillary->front());
}

Expected<std::vector<uint8_t>>
BufferTable::evaluate(const DecodedTensor &tensor) const {
  Expected<Codec> codec = getCodec(tensor);
  if (!codec)
    return codec.takeError();
  Expected<ElementLayout> layout =
      getElementLayout(tensor.type, tensor.channels, *codec);
  if (!layout)
    return layout.takeError();
  auto bytesOf = [&](Value value) {
    return lookup(value.getDefiningOp<ConstantOp>()).getBytes();
  };
  return decode(bytesOf(tensor.stream), bytesOf(tensor.ancillary), *layout);
}

BufferOp BufferTable::add(Location loc, StringRef stem, int64_t alignment) {
  std::string name;
  do
    name = (stem + Twine(nextNumber++)).str();
  while (symbols.lookup(name));

  OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
  if (last)
    builder.setInsertionPointAfter(last);
  last = BufferOp::create(builder, loc, name, alignment, ElementsAttr());
  symbols.insert(last);
  return last;
}

BufferOp BufferTable::create(Location loc, StringRef stem,
                             std::vector<uint8_t> bytes, int64_t alignment) {
  // Moving a vector keeps its storage, which the deleter then owns.
  ArrayRef<uint8_t> storage = bytes;
  AsmResourceBlob blob = UnmanagedAsmResourceBlob::allocateInferAlign(
      storage, [owner = std::move(bytes)](void *, size_t, size_t) {});
  BufferOp buffer = add(loc, stem, alignment);
  buffer.setDataAttr(
      makeResource(module.getContext(), buffer.getSymName(), std::move(blob)));
  return buffer;
}

BufferOp BufferTable::getOrCreate(Location loc, StringRef stem,
                                  std::vector<uint8_t> bytes,
                                  int64_t alignment) {
  // The key stays valid, since a new buffer takes over the storage.
  BufferOp &buffer =
      bufferWithBytes[llvm::CachedHashStringRef(llvm::toStringRef(bytes))];
  if (!buffer)
    buffer = create(loc, stem, std::move(bytes), alignment);
  else if (int64_t(buffer.getAlignment()) < alignment)
    buffer.setAlignment(alignment);
  return buffer;
}

BufferOp BufferTable::refer(Location loc, StringRef stem,
                            ArrayRef<uint8_t> bytes, int64_t alignment) {
  BufferOp buffer = add(loc, stem, alignment);
  buffer.setDataAttr(
      referToBytes(module.getContext(), buffer.getSymName(), bytes));
  return buffer;
}

BufferOp BufferTable::createExternal(Location loc, StringRef key,
                                     uint64_t size) {
  BufferOp buffer = add(loc, "external", /*alignment=*/16);
  buffer.setKey(key);
  buffer.setExternalSize(size);
  return buffer;
}
