//===- WeightedCalls.cpp - Calls for layers with weights ------------------===//
//
// The headers of kernels/ say what each kernel takes.
//
//===----------------------------------------------------------------------===//

#include "CText.h"
#include "Program.h"
#include "crimp/Codec/Huffman.h"
#include "crimp/Codec/Internal/HuffmanTables.h"
#include "crimp/Runtime/Ancillary.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

using Role = Datum::Role;

/// kernels/crimp_huffman.h has both.
constexpr unsigned kWidestRoot = 12;
constexpr size_t kSpareStreamBytes = 4;

/// Appends the low `size` bytes of each, and zeros up to a multiple of
/// `multiple`.
template <typename Range>
static void append(std::vector<uint8_t> &bytes, Range &&values, size_t size,
                   size_t multiple = 1) {
  size_t count = 0;
  for (int32_t value : values) {
    for (size_t byte = 0; byte < size; ++byte)
      bytes.push_back(uint8_t(value >> (8 * byte)));
    ++count;
  }
  bytes.resize(bytes.size() +
               (size * (llvm::alignTo(count, multiple) - count)));
}

static int32_t getStoredShift(int32_t shift) { return -shift - 1; }

static std::vector<uint8_t> packChannels(ConvOp conv, Kernel kernel) {
  std::vector<uint8_t> bytes;
  if (kernel == Kernel::GeneralConv) {
    for (auto [bias, multiplier, shift] : llvm::zip_equal(
             conv.getBias(), conv.getMultipliers(), conv.getShifts()))
      append(bytes, std::array{bias, multiplier, shift}, 4);
    return bytes;
  }
  if (kernel == Kernel::Depthwise3x3) {
    for (int64_t first = 0; first < conv.getChannels(); first += 16) {
      for (auto [list, size] :
           {std::pair(conv.getBias(), 4), std::pair(conv.getShifts(), 1),
            std::pair(conv.getMultipliers(), 4)})
        for (int64_t i = 0; i < 16; ++i)
          append(bytes,
                 list.slice((first + (size == 4 ? (i % 4 * 4) + (i / 4) : i)) %
                                list.size(),
                            1),
                 size);
    }
    return bytes;
  }
  append(bytes, conv.getBias(), 4, 4);
  append(bytes, conv.getMultipliers(), 4, 4);
  append(bytes, llvm::map_range(conv.getShifts(), getStoredShift), 1, 4);
  return bytes;
}

static LogicalResult refuseWeights(Operation *op) {
  return op->emitOpError(
      "expected weights in its kernel's form; run layer-lay-out-weights, and "
      "layer-fuse-decodes once they are encoded");
}

/// Empty unless they are a constant with more than a header.
static ArrayRef<uint8_t> getTables(WeightedOpInterface op,
                                   const BufferTable &buffers) {
  OperandRange tables = op.getTablesMutable();
  ArrayRef<uint8_t> bytes =
      tables.empty()
          ? ArrayRef<uint8_t>()
          : buffers.getBytes(tables[0]).value_or(ArrayRef<uint8_t>());
  return bytes.size() > sizeof(runtime::AncillaryHeader) ? bytes
                                                         : ArrayRef<uint8_t>();
}

LogicalResult StepWriter::addHuffman(WeightedOpInterface layer, int64_t count,
                                     Call &call, unsigned &rootWidth) {
  ArrayRef<uint8_t> tables = getTables(layer, buffers);
  const HuffmanTables code = *HuffmanTables::read(tables);
  rootWidth = code.rootWidth;
  if (rootWidth > kWidestRoot || code.hasWideEntries)
    return layer.emitOpError()
           << "expected a Huffman code of bytes, with a root of at most "
           << kWidestRoot << " bits";
  std::vector<uint8_t> stream = *buffers.getBytes(layer.getWeights());
  step.form.hasHuffmanCode = true;
  step.form.detours = LinkEstimate(tables).count(stream.size(), count);
  stream.resize(stream.size() + kSpareStreamBytes);
  call.arguments.push_back(
      addArray(Role::Weights, "_stream", "uint8_t", std::move(stream)));
  call.arguments.push_back(
      addArray(Role::Weights, "_code", "int16_t", code.bytes));
  return success();
}

LogicalResult StepWriter::addWeights(ConvOp conv, Call &call,
                                     unsigned &rootWidth) {
  const bool isPacked = call.kernel == Kernel::DensePacked;
  std::optional<ArrayRef<uint8_t>> stored = buffers.getBytes(conv.getWeights());
  ArrayRef<uint8_t> tables = getTables(conv, buffers);
  if (!stored || getShape(conv.getWeights()).size() > 2 ||
      (isPacked || readsHuffmanCode(call.kernel)) == tables.empty())
    return refuseWeights(conv);
  if (readsHuffmanCode(call.kernel))
    return addHuffman(conv,
                      conv.getChannels() * llvm::alignTo(conv.getDepth(), 4),
                      call, rootWidth);

  std::vector<uint8_t> weights = *stored;
  if (isPacked) {
    tables = tables.drop_front(sizeof(runtime::AncillaryHeader));
    step.form.words = double(weights.size()) / 4;
    step.form.detours =
        double(int64_t(tables.size()) - (3 * conv.getChannels())) / 2;
    call.arguments.push_back(
        addArray(Role::Weights, "_fields", "uint32_t", std::move(weights)));
    call.arguments.push_back(
        addArray(Role::Weights, "_headers", "uint8_t", tables));
    return success();
  }
  // A vector loop reads the last pair of channels up to a multiple of 16.
  if (call.kernel == Kernel::Conv)
    weights.resize(weights.size() + (2 * (llvm::alignTo(conv.getDepth(), 16) -
                                          llvm::alignTo(conv.getDepth(), 4))));
  call.arguments.push_back(
      addArray(Role::Weights, "_weights", "int8_t", std::move(weights)));
  return success();
}

/// Narrows `parameters` if all channels have one scale.
std::string StepWriter::describeDense(ConvOp conv, unsigned rootWidth,
                                      std::vector<uint8_t> &parameters) const {
  Initializer fields;
  fields.add("inputs", conv.getDepth())
      .add("outputs", conv.getChannels())
      .add("range", describe(conv.getRange()));
  if (llvm::all_equal(conv.getMultipliers()) &&
      llvm::all_equal(conv.getShifts())) {
    const bool isNarrow = llvm::all_of(conv.getBias(), llvm::isInt<16>);
    parameters.clear();
    append(parameters, conv.getBias(), isNarrow ? 2 : 4);
    fields.add("form", isNarrow ? "CRIMP_BIAS_16" : "CRIMP_BIAS_32")
        .add("multiplier", conv.getMultipliers()[0])
        .add("shift", getStoredShift(conv.getShifts()[0]));
  } else {
    fields.add("form", "CRIMP_PER_CHANNEL");
  }
  fields.add("order", describe(step.form.order));
  if (rootWidth)
    fields.add("root_width", rootWidth);
  return fields.str();
}

LogicalResult StepWriter::write(ConvOp conv) {
  const Kernel kernel = step.form.kernel;
  Call call{kernel, {""}};
  unsigned rootWidth = 0;
  if (failed(addWeights(conv, call, rootWidth)))
    return failure();
  std::vector<uint8_t> parameters = packChannels(conv, kernel);
  auto getWindow = [&] {
    return describeWindow(conv.getY(), conv.getX(), conv.getRange());
  };
  call.rows = step.turn->rows;
  if (kernel == Kernel::Depthwise || kernel == Kernel::Depthwise3x3) {
    call.arguments[0] = addDescription("crimp_window", 36, getWindow());
  } else if (kernel == Kernel::GeneralConv) {
    if (conv.isDense() &&
        std::max(conv.getDepth(), conv.getChannels()) > kLargestSide)
      return conv.emitOpError()
             << "has over " << kLargestSide
             << " channels, and sums or scales too large for the dense kernels";
    call.arguments[0] =
        addDescription("crimp_general_conv_layer", 40,
                       Initializer()
                           .add("window", getWindow())
                           .add("groups", int64_t(conv.getGroups()))
                           .str());
  } else if (kernel == Kernel::Conv || kernel == Kernel::ConvHuffman) {
    Initializer fields;
    fields.add("window", getWindow()).add("order", describe(step.form.order));
    if (rootWidth && (step.form.tile == 0 || step.form.tile % 2 != 0))
      return conv.emitOpError("expected an even 'tile'");
    if (rootWidth)
      fields.add("tile", step.form.tile).add("root_width", rootWidth);
    call.arguments[0] = addDescription("crimp_conv_layer", 44, fields.str());
  } else {
    call.arguments[0] = addDescription(
        "crimp_dense_layer", 20, describeDense(conv, rootWidth, parameters));
    call.rows = 0;
  }
  call.arguments.push_back(
      addArray(Role::Parameters, "_params", "int32_t", std::move(parameters)));
  return addCall(call.arguments, call.rows);
}

template <typename Op>
FailureOr<std::string> StepWriter::addWideWeights(Op layer, int64_t count,
                                                  Call &call) {
  const bool isCoded = readsCodedFloats(call.kernel);
  const bool isHuffman = !getTables(layer, buffers).empty();
  std::optional<ArrayRef<uint8_t>> stored =
      buffers.getBytes(layer.getWeights());
  if (!stored || getShape(layer.getWeights()).size() > 2 ||
      isCoded != layer.getForm().has_value() ||
      (!isCoded && isHuffman != readsHuffmanCode(call.kernel)))
    return refuseWeights(layer);
  unsigned rootWidth = 0;
  if (isHuffman && failed(addHuffman(layer, count, call, rootWidth)))
    return failure();
  if (!isHuffman)
    call.arguments.push_back(addArray(Role::Weights, "_weights",
                                      isCoded ? "uint8_t" : "int8_t", *stored));
  if (!isHuffman && isCoded)
    call.arguments.push_back("NULL");

  std::optional<ArrayRef<uint8_t>> rest =
      layer.getRest() ? buffers.getBytes(layer.getRest()) : std::nullopt;
  if (isCoded)
    call.arguments.push_back(
        rest ? addArray(Role::Weights, "_rest", "uint8_t", *rest) : "NULL");
  const FloatForm form = layer.getForm().value_or(FloatForm::Single);
  return Initializer()
      .add("form", "CRIMP_" + stringifyFloatForm(form).upper() + "_FORM")
      .add("rest_bytes", rest && form == FloatForm::Single
                             ? int64_t(rest->size()) / count
                             : 0)
      .add("root_width", rootWidth)
      .str();
}

static std::vector<uint8_t> packChannels(WideConvOp conv) {
  if (auto bias = dyn_cast<DenseF32ArrayAttr>(conv.getBias())) {
    SmallVector<float> floats(bias.asArrayRef());
    llvm::append_range(floats, conv.getScales().value_or(ArrayRef<float>()));
    return toBytes<float>(floats);
  }
  SmallVector<uint32_t> words;
  for (auto [bias, multiplier, shift] :
       llvm::zip_equal(cast<DenseI64ArrayAttr>(conv.getBias()).asArrayRef(),
                       *conv.getMultipliers(), *conv.getShifts()))
    words.append({uint32_t(bias), uint32_t(multiplier),
                  (uint32_t(bias >> 32) << 8) | uint8_t(shift)});
  return toBytes<uint32_t>(words);
}

LogicalResult StepWriter::write(WideConvOp conv) {
  Call call{step.form.kernel, {""}};
  FailureOr<std::string> coding =
      addWideWeights(conv, conv.getChannels() * conv.getDepth(), call);
  if (failed(coding))
    return failure();
  Initializer fields;
  const bool isDense = holdsFloats(conv) && conv.isDense();
  if (isDense) {
    fields.add("inputs", conv.getDepth()).add("outputs", conv.getChannels());
  } else {
    if (readsHuffmanCode(call.kernel) &&
        (step.form.tile == 0 || step.form.tile % 4 != 0))
      return conv.emitOpError("expected a 'tile' that is a multiple of 4");
    fields
        .add("window",
             describeWindow(conv.getY(), conv.getX(),
                            RangeAttr::get(conv.getContext(), 0, 0, -128, 127)))
        .add("groups", int64_t(conv.getGroups()))
        .add("tile", step.form.tile)
        .add("has_narrow_sums", conv.getNarrowSums() ? 1 : 0);
  }
  fields.add("limits", describeLimits(conv.getLimits(), conv))
      .add("coding", *coding);
  call.arguments[0] =
      isDense ? addDescription("crimp_float_dense_layer", 20, fields.str())
              : addDescription("crimp_wide_conv_layer", 52, fields.str());
  call.arguments.push_back(
      addArray(Role::Parameters, "_params", "int32_t", packChannels(conv)));
  return addCall(call.arguments, isDense ? 0 : step.turn->rows);
}

/// The place in bits of every `spacing`th of a stream's `count` words, as
/// kernels/crimp_huffman.h reads them.
static SmallVector<int32_t> findStarts(ArrayRef<uint8_t> stream,
                                       ArrayRef<uint8_t> tables, int64_t count,
                                       int64_t spacing) {
  const HuffmanTables code = *HuffmanTables::read(tables);
  uint32_t position = 0;
  auto peek = [&](unsigned width) {
    uint32_t bits = 0;
    for (size_t byte = position / 8; byte < (position / 8) + 4; ++byte)
      bits = (bits << 8) | (byte < stream.size() ? stream[byte] : 0);
    return bits << (position % 8) >> (32 - width);
  };
  SmallVector<int32_t> starts;
  for (int64_t word = 0; word < count; ++word) {
    if (word % spacing == 0)
      starts.push_back(int32_t(position));
    unsigned width = code.rootWidth;
    for (size_t place = peek(width); place < code.size();) {
      const HuffmanTables::Entry entry = code[place];
      position += entry.isLeaf ? entry.count : width;
      if (entry.isLeaf || entry.value == 0)
        break;
      width = entry.count + 1;
      place += entry.value + peek(width);
    }
  }
  return starts;
}

LogicalResult StepWriter::write(EmbeddingOp embedding) {
  Shape shape = getShape(embedding);
  const auto rows = int64_t(embedding.getRows());
  ArrayRef<uint8_t> tables = getTables(embedding, buffers);
  if (step.form.kernel == Kernel::Take) {
    if (!tables.empty() || !buffers.getBytes(embedding.getWeights()))
      return refuseWeights(embedding);
    addTake(embedding.getWeights(), embedding.getIndices(),
            {1, 1, shape[0], shape[1]}, rows);
    return success();
  }
  Call call{step.form.kernel, {""}};
  FailureOr<std::string> coding =
      addWideWeights(embedding, rows * shape[1], call);
  if (failed(coding))
    return failure();
  const int64_t tile = std::max<int64_t>(step.form.tile, 1);
  call.arguments.push_back(
      tables.empty()
          ? "NULL"
          : addArray(Role::Weights, "_starts", "int32_t",
                     toBytes<int32_t>(findStarts(
                         *buffers.getBytes(embedding.getWeights()), tables,
                         rows * shape[1], tile * shape[1]))));
  Initializer fields;
  fields.add("count", shape[0])
      .add("rows", rows)
      .add("length", shape[1])
      .add("tile", tile)
      .add("coding", *coding);
  call.arguments[0] = addDescription("crimp_embedding_layer", 20, fields.str());
  const LogicalResult result = addCall(call.arguments, 0);
  step.calls.back().returnsStatus = true;
  return result;
}
