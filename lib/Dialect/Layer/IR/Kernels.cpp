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
  std::array<bool, 5> callsLibrary;
};
} // namespace

static constexpr KernelRow kKernels[] = {
#define CRIMP_KERNEL(NAME, TEXT, FILES) {TEXT, FILES},
#include "crimp/Dialect/Layer/Internal/Kernels.def"
};

/// The row called "library" is for what many kernels call.
static constexpr FileRow kFiles[] = {
#include "KernelSizes.def"
};

StringRef layer::getName(Kernel kernel) {
  return kKernels[size_t(kernel)].name;
}

std::optional<Kernel> layer::findKernel(StringRef name) {
  for (auto [number, row] : llvm::enumerate(kKernels))
    if (row.name == name)
      return Kernel(number);
  return std::nullopt;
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

SmallVector<StringRef> KernelSet::getFiles() const {
  llvm::SmallSetVector<StringRef, 16> files;
  for (auto [number, row] : llvm::enumerate(kKernels))
    if (members[number])
      files.insert_range(llvm::split(row.files, ' '));
  return SmallVector<StringRef>(files.getArrayRef());
}

int64_t KernelSet::getCodeBytes(Isa isa) const {
  int64_t bytes = 0;
  bool callsLibrary = false;
  for (StringRef name : getFiles()) {
    const FileRow &file = getFile(name);
    bytes += file.codeBytes[size_t(isa)];
    callsLibrary |= file.callsLibrary[size_t(isa)];
  }
  return bytes + (callsLibrary ? getFile("library").codeBytes[size_t(isa)] : 0);
}

int64_t KernelSet::getStackBytes(Isa isa, size_t turns) const {
  int64_t deepest = 0;
  for (auto [number, row] : llvm::enumerate(kKernels)) {
    int64_t bytes = 0;
    for (StringRef file : llvm::split(row.files, ' '))
      bytes += members[number] ? getFile(file).stackBytes[size_t(isa)] : 0;
    deepest = std::max(deepest, bytes);
  }
  // The model's own function saves registers and passes arguments. In a loop, a
  // compiler may also keep each layer's addresses at hand.
  const int64_t word = isa == Isa::Vector ? 8 : 4;
  const int64_t own = word * (32 + (turns > 1 ? 6 * int64_t(turns) : 0));
  return own + deepest + getFile("library").stackBytes[size_t(isa)];
}

Kernel layer::getKernel(Operation *step) {
  return llvm::TypeSwitch<Operation *, Kernel>(step)
      .Case([](ConvOp op) {
        return findKernel(op.getKernel().value_or(""))
            .value_or(Kernel::GeneralConv);
      })
      .Case([](PoolOp op) {
        return op.getAverage() ? Kernel::AveragePool : Kernel::MaxPool;
      })
      .Case([](BinaryOp op) {
        return *findKernel(stringifyBinaryKind(op.getKind()));
      })
      .Case([](StoreOp) { return Kernel::Copy; })
      .Case([](SvdfOp) { return Kernel::Svdf; })
      .Case([](LstmOp) { return Kernel::Lstm; })
      .Case([](LookupOp) { return Kernel::Lookup; })
      .Case([](ConvertOp op) {
        if (op.getType().getElementType().isF32())
          return Kernel::Dequantize;
        return op.getInput().getType().getElementType().isF32()
                   ? Kernel::Quantize
                   : Kernel::Requantize;
      })
      .Case([](SoftmaxOp op) {
        return op.getLogarithm() ? Kernel::LogSoftmax : Kernel::Softmax;
      })
      .Case([](SumOp) { return Kernel::Sum; })
      .Case([](CopyOp op) {
        return op.getInputs().empty() ? Kernel::Fill : Kernel::Copy;
      })
      .Case([](ResizeOp op) {
        return op.getBilinear() ? Kernel::ResizeBilinear
                                : Kernel::ResizeNearest;
      });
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

Kernel layer::choosePlainKernel(ConvOp op, ArrayRef<uint8_t> weights, Isa isa) {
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
  if (auto op = dyn_cast<ConvOp>(step))
    return form.tile == 0 || form.tile >= op.getChannels();
  return !isa<CopyOp, SvdfOp, LstmOp>(step);
}
