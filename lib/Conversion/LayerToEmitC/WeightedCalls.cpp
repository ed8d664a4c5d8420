//===- WeightedCalls.cpp - Calls for layers with weights ------------------===//
//
// kernels/crimp_kernels.h says what each kernel takes.
//
//===----------------------------------------------------------------------===//

#include "CText.h"
#include "Program.h"
#include "crimp/Codec/Huffman.h"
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

LogicalResult StepWriter::addWeights(ConvOp conv, Call &call,
                                     unsigned &rootWidth) {
  const bool isHuffman =
      call.kernel == Kernel::ConvHuffman || call.kernel == Kernel::DenseHuffman;
  const bool isEncoded = isHuffman || call.kernel == Kernel::DensePacked;
  std::optional<ArrayRef<uint8_t>> stored = buffers.getBytes(conv.getWeights());
  std::optional<ArrayRef<uint8_t>> tables =
      conv.getTables() ? buffers.getBytes(conv.getTables()) : std::nullopt;
  runtime::AncillaryHeader header;
  if (!stored || getShape(conv.getWeights()).size() > 2 ||
      isEncoded != (tables && tables->size() > sizeof header))
    return conv.emitOpError(
        "expected weights in its kernel's form; run layer-lay-out-weights, and "
        "layer-fuse-decodes once they are encoded");

  std::vector<uint8_t> weights = *stored;
  if (!isEncoded) {
    // A vector loop reads the last pair of channels up to a multiple of 16.
    if (call.kernel == Kernel::Conv)
      weights.resize(weights.size() +
                     (2 * (llvm::alignTo(conv.getDepth(), 16) -
                           llvm::alignTo(conv.getDepth(), 4))));
    call.arguments.push_back(
        addArray(Role::Weights, "_weights", "int8_t", std::move(weights)));
    return success();
  }

  std::memcpy(&header, tables->data(), sizeof header);
  std::vector<uint8_t> body = tables->drop_front(sizeof header);
  if (!isHuffman) {
    step.form.words = double(weights.size()) / 4;
    step.form.detours =
        double(int64_t(body.size()) - (3 * conv.getChannels())) / 2;
    call.arguments.push_back(
        addArray(Role::Weights, "_fields", "uint32_t", std::move(weights)));
    call.arguments.push_back(
        addArray(Role::Weights, "_headers", "uint8_t", std::move(body)));
    return success();
  }
  rootWidth = (header.parameters >> runtime::kHuffmanRootShift) + 1;
  if (rootWidth > kWidestRoot ||
      (header.parameters & runtime::kHuffmanWideEntries))
    return conv.emitOpError()
           << "expected a Huffman code of bytes, with a root of at most "
           << kWidestRoot << " bits";
  step.form.detours = LinkEstimate(*tables).count(
      weights.size(), conv.getChannels() * llvm::alignTo(conv.getDepth(), 4));
  weights.resize(weights.size() + kSpareStreamBytes);
  call.arguments.push_back(
      addArray(Role::Weights, "_stream", "uint8_t", std::move(weights)));
  call.arguments.push_back(
      addArray(Role::Weights, "_code", "int16_t", std::move(body)));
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
