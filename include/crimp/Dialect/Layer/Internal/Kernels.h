//===- Kernels.h - What the kernels need, and what they cost ----*- C++ -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_KERNELS_H
#define CRIMP_DIALECT_LAYER_INTERNAL_KERNELS_H

#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"
#include "crimp/Dialect/Layer/Internal/Layer.h"

#include <bitset>

namespace crimp::layer {

using Isa = DeviceInfo::Isa;

enum class Kernel : uint8_t {
#define CRIMP_KERNEL(NAME, TEXT, FILES) NAME,
#include "crimp/Dialect/Layer/Internal/Kernels.def"
};

llvm::StringRef getName(Kernel kernel);
std::optional<Kernel> findKernel(llvm::StringRef name);

/// Whether kernels/crimp_wide_kernels.h has it.
bool isDeclaredAsWide(Kernel kernel);

/// That of the module's device; a vector processor's if it names none.
Isa getIsa(mlir::Operation *op);

class KernelSet {
public:
  void insert(Kernel kernel) { members.set(size_t(kernel)); }
  /// The names of their sources, without the prefix and the extension.
  llvm::SmallVector<llvm::StringRef> getFiles() const;
  /// With what they need of the C library.
  int64_t getCodeBytes(Isa isa) const;
  /// An upper bound for a run, in which at most `turns` layers share a stage.
  int64_t getStackBytes(Isa isa, size_t turns) const;

private:
  std::bitset<128> members;
};

/// How one step is computed.
struct Form {
  Kernel kernel = Kernel::Copy;
  /// The output channels that are decoded at a time; 0 for all.
  int64_t tile = 0;
  /// Whether it takes turns with others, a row at a time.
  bool isStreamed = false;
  /// The links between Huffman tables that one decode follows, or the
  /// exceptions among packed weights.
  double detours = 0;
  /// The 32-bit words of packed weights.
  double words = 0;
  WeightOrder order = WeightOrder::Natural;
  bool hasHuffmanCode = false;
};

/// The kernel that `step` names, or else the one for plain weights.
Kernel getKernel(mlir::Operation *step);
/// Whether the sums and scales of `channel` suit the tuned kernels. `reach` is
/// the sum of the sizes of its weights.
bool suitsTunedKernels(int32_t bias, int32_t shift, int64_t reach);
/// The kernel for the plain `weights` of `op`.
Kernel choosePlainKernel(WeightedOpInterface op,
                         llvm::ArrayRef<uint8_t> weights, Isa isa);
/// The kernel that computes what `plain` does, but reads a Huffman code.
std::optional<Kernel> getDecodingKernel(WeightedOpInterface op, Kernel plain);
/// Whether `kernel` takes floats as a plane of bytes and a rest.
bool readsCodedFloats(Kernel kernel);
/// Those kernels may do without one; the others need it.
bool readsHuffmanCode(Kernel kernel);

int64_t getScratchBytes(mlir::Operation *step, const Form &form);
/// Whether one call writes the result from its start to its end, and only once.
bool writesInOrder(mlir::Operation *step, const Form &form);

/// How often each part of a kernel runs. Every part has a cost on each device.
struct Work {
  static constexpr size_t kParts = 8;
  Kernel kernel;
  std::array<double, kParts> counts;
};
llvm::SmallVector<Work, 3> countWork(mlir::Operation *step, const Form &form,
                                     Isa isa);
double countInstructions(llvm::ArrayRef<Work> work, Isa isa);

/// The weights in the order that a kernel reads them.
struct LaidOutWeights {
  int64_t rows;
  std::vector<uint8_t> bytes;
  WeightOrder order = WeightOrder::Natural;
  /// For coded floats, of which `bytes` is the plane.
  std::optional<FloatForm> form = std::nullopt;
  std::vector<uint8_t> rest = {};
};
/// For a matrix of `channels` rows, as the dense kernels read it.
LaidOutWeights layOutMatrix(llvm::ArrayRef<uint8_t> weights, size_t channels,
                            Isa isa);
LaidOutWeights layOutWeights(WeightedOpInterface op,
                             llvm::ArrayRef<uint8_t> weights, Kernel kernel,
                             Isa isa);

/// Turns the floats of `weights` into the smallest form that holds them
/// exactly.
void splitFloats(LaidOutWeights &weights);

} // namespace crimp::layer

#endif // CRIMP_DIALECT_LAYER_INTERNAL_KERNELS_H
