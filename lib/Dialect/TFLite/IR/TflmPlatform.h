//===- TflmPlatform.h - One build of TFLM on one processor ------*- C++ -*-===//
//
// `TflmModel` knows how TFLM walks a model. A platform knows what each record
// and kernel then takes. Its unit of time is its own.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_TFLMPLATFORM_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_TFLMPLATFORM_H

#include "KernelCall.h"

namespace crimp {
struct DeviceInfo;
} // namespace crimp

namespace crimp::tfl {

/// What one operator allocates, in the order in which TFLM comes to it.
struct KernelMemory {
  int64_t options = 0;
  int64_t optionsAlignment = 1;
  /// By Init.
  int64_t state = 0;
  /// By Prepare, with each buffer aligned.
  int64_t prepared = 0;
  llvm::SmallVector<int64_t, 2> scratch = {};
  /// The full records of tensors that Prepare holds at once.
  int64_t borrowed = 0;
};

/// One result of a DECODE.
struct Decoding {
  Codec codec = Codec::Lut;
  mlir::RankedTensorType type;
  ChannelsAttr channels;
  /// Of a LUT's index or a Huffman root; 0 if it is not known.
  unsigned width = 0;
  /// The share of Huffman words that are shorter than the root, so that the
  /// decoder puts bits back. Until there is a table, it is a guess.
  double shortShare = 0.5;
};

/// All that takes permanent arena in a model.
struct Inventory {
  int64_t subgraphs = 0;
  int64_t tensors = 0;
  std::vector<KernelMemory> kernels;
  /// The aligned bytes of the variable tensors that no plan places.
  int64_t variableBytes = 0;
  /// The aligned bytes of each resource variable.
  llvm::SmallVector<int64_t> resources;
  mlir::ValueRange inputs;
  mlir::ValueRange outputs;
  bool hasDecodes = false;
};

struct PermanentArena {
  int64_t bytes = 0;
  /// The part that is allocated only after the planner has finished.
  int64_t lateBytes = 0;
  /// The most that is in use beyond `bytes` while a kernel prepares.
  int64_t preparingBytes = 0;
};

/// What the memory planner keeps records of.
struct PlannerLoad {
  int64_t subgraphs = 0;
  int64_t tensors = 0;
  /// Indices that no tensor has, and that the file fills with empty ones.
  int64_t vacancies = 0;
  int64_t scratches = 0;
  /// Tensors and scratch buffers that are not empty.
  int64_t buffers = 0;
  int64_t emptyScratches = 0;
};

class TflmPlatform {
public:
  struct Traits {
    int64_t nodeBytes;
    int64_t tensorBytes;
    int64_t pointerBytes;
    /// Adding tensors can shift the alignment of all that follows them.
    int64_t realignmentBytes;
    /// The least time that an operator takes.
    double callTime;
    /// Whether times are fine enough to tell slices from their layer, and one
    /// Huffman root from another.
    bool followsLoops;
  };

  /// The host's, unless `device` has a model of TFLM.
  static const TflmPlatform &get(const DeviceInfo *device);

  explicit TflmPlatform(Traits traits) : traits(traits) {}
  virtual ~TflmPlatform() = default;

  virtual int64_t getFullRecordBytes(mlir::Value tensor) const = 0;
  /// These leave `borrowed` to `getBorrowedBytes`.
  virtual KernelMemory getMemory(const KernelCall &call) const = 0;
  virtual KernelMemory getMemory(llvm::ArrayRef<Decoding> results) const = 0;
  virtual KernelMemory getConcatenationMemory() const = 0;
  /// `op` is an operator or a decode.
  virtual int64_t getBorrowedBytes(mlir::Operation *op) const = 0;
  virtual PermanentArena addUp(const Inventory &inventory) const = 0;
  virtual int64_t getPlanningBytes(const PlannerLoad &load) const = 0;

  virtual double getTime(const KernelCall &call) const = 0;
  /// What a result takes beyond the flat rate `perElement` of its codec, and
  /// beyond its links.
  virtual double getDecodeSurcharge(const Decoding &result,
                                    double perElement) const = 0;
  /// Of the `joins` concatenations that make `whole` from `pieces` slices.
  virtual double getJoiningTime(Tensor whole, int64_t pieces,
                                int64_t joins) const = 0;

  /// The interpreter and the kernels that `module` needs, if that is known.
  virtual std::optional<int64_t> getCodeBytes(mlir::ModuleOp module) const {
    return std::nullopt;
  }

  /// With the node and the handles of scratch buffers.
  int64_t getPermanentBytes(const KernelMemory &memory) const {
    return traits.nodeBytes + memory.options + alignInArena(memory.state) +
           memory.prepared +
           (traits.pointerBytes * int64_t(memory.scratch.size()));
  }

  const Traits traits;

protected:
  /// Of every operand and result of `op`.
  int64_t sumFullRecords(mlir::Operation *op) const;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_TFLMPLATFORM_H
