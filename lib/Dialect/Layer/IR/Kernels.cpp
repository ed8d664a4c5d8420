//===- Kernels.cpp - Which kernel computes a layer, and what it needs -----===//

#include "crimp/Dialect/Layer/Internal/Kernels.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

namespace {
struct KernelRow {
  llvm::StringLiteral name;
  llvm::StringLiteral files;
};

/// By `Isa`.
struct FileRow {
  llvm::StringLiteral name;
  std::array<int16_t, 5> codeBytes;
  std::array<int16_t, 5> stackBytes;
  /// A bit for each row of `kLibrary` that it calls.
  std::array<uint64_t, 5> calls;
};
} // namespace

static constexpr KernelRow kKernels[] = {
#define CRIMP_KERNEL(NAME, TEXT, FILES) {TEXT, FILES},
#include "crimp/Dialect/Layer/Internal/Kernels.def"
};

static constexpr FileRow kFiles[] = {
#define CRIMP_FILES
#include "KernelSizes.def"
};

/// The code of the C library's functions, by `Isa`.
static constexpr std::array<int16_t, 5> kLibrary[] = {
#include "KernelSizes.def" // NOLINT(readability-duplicate-include)
};

/// The library does not state its frames. Those of soft floats are the deepest.
static constexpr std::array<int16_t, 5> kLibraryStackBytes = {256, 64, 48, 16,
                                                              16};

StringRef layer::getName(Kernel kernel) {
  return kKernels[size_t(kernel)].name;
}

std::optional<Kernel> layer::findKernel(StringRef name) {
  for (auto [number, row] : llvm::enumerate(kKernels))
    if (row.name == name)
      return Kernel(number);
  return std::nullopt;
}

bool layer::isDeclaredAsWide(Kernel kernel) {
  return kernel >= Kernel::EmbeddingHuffman && kernel < Kernel::Gather;
}

Isa layer::getIsa(Operation *op) {
  const DeviceInfo *device = findDevice(
      isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>());
  return device ? device->isa : Isa::Vector;
}

static const FileRow &getFile(StringRef name) {
  return *llvm::find_if(kFiles,
                        [&](const FileRow &row) { return row.name == name; });
}

static SmallVector<StringRef> listFiles(const KernelRow &row) {
  SmallVector<StringRef> files;
  llvm::SplitString(row.files, files);
  return files;
}

SmallVector<StringRef> KernelSet::getFiles() const {
  llvm::SmallSetVector<StringRef, 16> files;
  for (auto [number, row] : llvm::enumerate(kKernels))
    if (members[number])
      files.insert_range(listFiles(row));
  return SmallVector<StringRef>(files.getArrayRef());
}

int64_t KernelSet::getCodeBytes(Isa isa) const {
  int64_t bytes = 0;
  uint64_t calls = 0;
  for (StringRef name : getFiles()) {
    const FileRow &file = getFile(name);
    bytes += file.codeBytes[size_t(isa)];
    calls |= file.calls[size_t(isa)];
  }
  for (auto [bit, function] : llvm::enumerate(kLibrary))
    bytes += (calls >> bit & 1) != 0 ? function[size_t(isa)] : 0;
  return bytes;
}

int64_t KernelSet::getStackBytes(Isa isa, size_t turns) const {
  int64_t deepest = 0;
  for (auto [number, row] : llvm::enumerate(kKernels)) {
    if (!members[number])
      continue;
    int64_t bytes = 0;
    for (StringRef file : listFiles(row))
      bytes += getFile(file).stackBytes[size_t(isa)];
    deepest = std::max(deepest, bytes);
  }
  // The model's own function saves registers and passes arguments. In a loop, a
  // compiler may also keep each layer's addresses at hand.
  const int64_t word = isa == Isa::Vector ? 8 : 4;
  const int64_t own = word * (32 + (turns > 1 ? 6 * int64_t(turns) : 0));
  return own + deepest + kLibraryStackBytes[size_t(isa)];
}

/// The kernel for the type of `tensor`.
static Kernel chooseByType(Value tensor, Kernel int8, Kernel int16,
                           Kernel floats) {
  if (holdsFloats(tensor))
    return floats;
  return holdsIntegers(tensor, 16) ? int16 : int8;
}

static Kernel getBinaryKernel(BinaryOp op) {
  if (!op.getLimits())
    return *findKernel(stringifyBinaryKind(op.getKind()));
  if (!holdsFloats(op.getA()))
    return op.getScaled() ? Kernel::ScaledBinary : Kernel::IntegerBinary;
  if (op.getKind() == BinaryKind::Modulo)
    return Kernel::FloatModulo;
  return op.isComparison() ? Kernel::FloatCompare : Kernel::FloatBinary;
}

static Kernel getConversionKernel(ConvertOp op) {
  if (holdsFloats(op))
    return Kernel::Dequantize;
  if (holdsFloats(op.getInput()))
    return op.getCast() ? Kernel::Truncate : Kernel::Quantize;
  return op.getCast() ? Kernel::Cast : Kernel::Requantize;
}

/// One that takes any weights of `op`.
static Kernel getGeneralKernel(WeightedOpInterface op) {
  auto wide = dyn_cast<WideConvOp>(*op);
  if (!wide)
    return isa<ConvOp>(op) ? Kernel::GeneralConv : Kernel::Take;
  if (!holdsFloats(wide))
    return Kernel::Conv16;
  if (wide.getScales())
    return wide.isDense() ? Kernel::FloatDenseCoded : Kernel::FloatConvCoded;
  return wide.isDense() ? Kernel::FloatDense : Kernel::FloatConv;
}

Kernel layer::getKernel(Operation *step) {
  return llvm::TypeSwitch<Operation *, Kernel>(step)
      .Case([](WeightedOpInterface op) {
        return findKernel(op.getKernel().value_or(""))
            .value_or(getGeneralKernel(op));
      })
      .Case([](PoolOp op) {
        return chooseByType(
            op, op.getAverage() ? Kernel::AveragePool : Kernel::MaxPool,
            Kernel::Pool16, Kernel::FloatPool);
      })
      .Case<BinaryOp>(getBinaryKernel)
      .Case<ConvertOp>(getConversionKernel)
      .Case([](UnaryOp op) {
        return holdsFloats(op) ? *findKernel(stringifyUnaryKind(op.getKind()))
                               : Kernel::Sigmoid16;
      })
      .Case([](SoftmaxOp op) {
        if (op.getLogarithm())
          return holdsFloats(op) ? Kernel::FloatLogSoftmax : Kernel::LogSoftmax;
        return chooseByType(op.getInput(), Kernel::Softmax, Kernel::Softmax16,
                            Kernel::FloatSoftmax);
      })
      .Case([](ReduceOp op) {
        return holdsFloats(op.getInput()) ? Kernel::FloatReduce
                                          : Kernel::Reduce;
      })
      .Case([](MatmulOp op) {
        return chooseByType(op, Kernel::Matmul, Kernel::Matmul16,
                            Kernel::FloatMatmul);
      })
      .Case([](CopyOp op) {
        return op.getInputs().empty() ? Kernel::Fill : Kernel::Copy;
      })
      .Case([](ResizeOp op) {
        if (!op.getBilinear())
          return Kernel::ResizeNearest;
        return holdsFloats(op) ? Kernel::FloatBilinear : Kernel::ResizeBilinear;
      })
      .Case([](StoreOp) { return Kernel::Copy; })
      .Default([](Operation *op) {
        return *findKernel(op->getName().stripDialect());
      });
}

std::optional<Kernel> layer::getDecodingKernel(WeightedOpInterface op,
                                               Kernel plain) {
  switch (plain) {
  case Kernel::Conv:
    return Kernel::ConvHuffman;
  case Kernel::Dense:
    return Kernel::DenseHuffman;
  case Kernel::Conv16:
    return Kernel::Conv16Huffman;
  case Kernel::FloatConv:
    return Kernel::FloatConvCoded;
  case Kernel::FloatDense:
    return Kernel::FloatDenseCoded;
  case Kernel::Take:
    return holdsFloats(op->getResult(0)) ? Kernel::FloatEmbeddingCoded
                                         : Kernel::EmbeddingHuffman;
  default:
    return readsCodedFloats(plain) ? std::optional(plain) : std::nullopt;
  }
}

bool layer::readsCodedFloats(Kernel kernel) {
  return kernel == Kernel::FloatConvCoded ||
         kernel == Kernel::FloatDenseCoded ||
         kernel == Kernel::FloatEmbeddingCoded;
}

bool layer::readsHuffmanCode(Kernel kernel) {
  return readsCodedFloats(kernel) || getName(kernel).ends_with("_huffman");
}

bool layer::suitsTunedKernels(int32_t bias, int32_t shift, int64_t reach) {
  // They double the sum, which must not overflow.
  return shift < 0 && std::abs(int64_t{bias}) + (256 * reach) < (1 << 30);
}

static bool suits3x3(ConvOp op, ArrayRef<uint8_t> weights) {
  auto isThree = [](AxisAttr axis) {
    return axis.getSize() == 3 && axis.getDilation() == 1;
  };
  if (!isThree(op.getY()) || !isThree(op.getX()) || op.getChannels() % 4 != 0)
    return false;
  // The kernel adds the products of taps 0 and 1, and so on, in 16 bits.
  for (size_t i = 0; i + 1 < weights.size(); ++i)
    if (i % 9 % 2 == 0 && i % 9 != 8 && weights[i] == 0x80 &&
        weights[i + 1] == 0x80)
      return false;
  return true;
}

Kernel layer::choosePlainKernel(WeightedOpInterface weighted,
                                ArrayRef<uint8_t> weights, Isa isa) {
  auto op = dyn_cast<ConvOp>(*weighted);
  if (!op)
    return getGeneralKernel(weighted);
  const int64_t depth = op.getDepth();
  for (auto [channel, bias, shift] :
       llvm::enumerate(op.getBias(), op.getShifts())) {
    int64_t reach = 0;
    for (uint8_t weight : weights.slice(channel * depth, depth))
      reach += std::abs(int8_t(weight));
    if (!suitsTunedKernels(bias, shift, reach))
      return Kernel::GeneralConv;
  }
  if (op.getGroups() == 1)
    return op.isDense() ? Kernel::Dense : Kernel::Conv;
  if (!op.isDepthwise())
    return Kernel::GeneralConv;
  return isa == Isa::Helium && suits3x3(op, weights) ? Kernel::Depthwise3x3
                                                     : Kernel::Depthwise;
}

int64_t layer::getScratchBytes(Operation *step, const Form &form) {
  auto inWords = [](Value tensor) {
    return int64_t(llvm::alignTo(getShape(tensor).back(), 4));
  };
  if (auto svdf = dyn_cast<SvdfOp>(step))
    return inWords(svdf.getInput()) + (4 * getShape(svdf.getFeatures())[0]);
  if (auto lstm = dyn_cast<LstmOp>(step))
    return std::max(inWords(lstm.getInput()), inWords(lstm)) +
           (24 * getShape(lstm).back());
  if (form.kernel == Kernel::FloatDenseCoded)
    return int64_t{4} * 4 * 32;
  if (auto wide = dyn_cast<WideConvOp>(step))
    return std::min(form.tile, wide.getChannels()) * wide.getDepth() *
           (holdsFloats(wide) ? 4 : 1);
  auto op = dyn_cast<ConvOp>(step);
  if (!op)
    return 0;
  // kernels/crimp_conv.h has the parts.
  constexpr int64_t chunk = 32;
  const int64_t depth = llvm::alignTo(op.getDepth(), 4);
  const int64_t tile = form.tile ? form.tile : op.getChannels();
  const int64_t inputs = getShape(op.getInput())[3];
  const int64_t work = (8 * llvm::alignTo(depth, 16)) +
                       (16 * std::min<int64_t>(llvm::alignTo(tile, 4), chunk)) +
                       (inputs % 4 == 0 ? 0 : 4 * depth);
  switch (form.kernel) {
  case Kernel::Conv:
    return work;
  case Kernel::ConvHuffman:
    return work + (tile * depth);
  case Kernel::Depthwise:
    return 8 * op.getDepth();
  case Kernel::Depthwise3x3:
    return op.getChannels();
  case Kernel::DenseHuffman:
    return std::min<int64_t>(op.getChannels(), 4) * depth;
  case Kernel::DensePacked:
    return 2 * llvm::alignTo(depth, 32);
  default:
    return 0;
  }
}

bool layer::writesInOrder(Operation *step, const Form &form) {
  if (isa<ConvOp, WideConvOp>(step))
    return form.tile == 0 || form.tile >= getShape(step->getResult(0))[3];
  return !isa<CopyOp, SvdfOp, LstmOp>(step);
}
