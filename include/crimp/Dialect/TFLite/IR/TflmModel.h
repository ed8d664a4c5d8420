//===- TflmModel.h - Memory and time on TensorFlow Lite Micro ---*- C++ -*-===//
//
// Models the reference kernels on a 64-bit host, or CMSIS-NN on a device. For a
// device, the "nanoseconds" of `RuntimeModel` are instructions.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_DIALECT_TFLITE_IR_TFLMMODEL_H
#define CRIMP_DIALECT_TFLITE_IR_TFLMMODEL_H

#include "crimp/Codec/Huffman.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/RuntimeModel.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "crimp/Layout/Lifetimes.h"

namespace crimp {
struct DeviceInfo;
} // namespace crimp

namespace crimp::tfl {

class KernelPrices;
class TflmPlatform;
struct Decoding;
struct Inventory;
struct KernelCall;

/// A tensor or scratch buffer in the reusable part of the arena.
struct ArenaBuffer : LiveBlock {
  /// Null for scratch.
  mlir::Value tensor;
};

struct ArenaLayout {
  ArenaUse use;
  std::vector<ArenaBuffer> buffers;
  /// The operator that starts at each step, or null.
  std::vector<mlir::Operation *> steps;
};

/// What a firmware that runs one model pays on a device, apart from the file.
struct FirmwareCosts {
  /// The interpreter, and the kernels that the model needs.
  int64_t codeBytes = 0;
  /// The least that loads the model.
  int64_t arenaBytes = 0;
  /// Of one inference.
  int64_t instructions = 0;
};

class TflmModel : public RuntimeModel {
public:
  /// For the device that the module names, or else for the host.
  explicit TflmModel(mlir::ModuleOp module);
  /// `device` is null for the host.
  TflmModel(mlir::ModuleOp module, const DeviceInfo *device);

  int64_t getSliceableChannels(mlir::OpOperand &weights) const override;
  SiteCost getCost(const DecodeSite &site) const override;
  SiteCost extendCost(const DecodeSite &site,
                      const SiteCost &before) const override;
  ArenaUse simulate(llvm::ArrayRef<DecodeSite> sites) const override;
  double getPlainNanoseconds() const override { return plainNanoseconds; }

  /// The module's arena as it stands.
  const ArenaLayout &getLayout() const { return layout; }
  /// The time of an inference with the decodes that the module holds, over
  /// the time without.
  double getSlowdown() const;
  /// Of the module as it stands; nothing for the host.
  std::optional<FirmwareCosts> getFirmwareCosts() const;

private:
  class Timeline;

  struct Step {
    mlir::Operation *op = nullptr;
    /// Indices into `tensors`. Constants are left out.
    llvm::SmallVector<size_t, 3> inputs;
    llvm::SmallVector<size_t, 1> outputs;
    llvm::SmallVector<int64_t, 2> scratchBytes;
    llvm::SmallVector<size_t, 2> callees;
  };
  struct Subgraph {
    llvm::SmallVector<size_t> inputs;
    /// The last is the return.
    std::vector<Step> steps;
    size_t firstTensor = 0;
    size_t tensorCount = 0;
  };
  /// The reusable bytes that are live around an operator.
  struct Pressure {
    int64_t during = 0;
    int64_t after = 0;
  };

  static int64_t countNewTensors(const DecodeSite &site);
  static KernelCall getCall(const DecodeSite &site);
  void addTensors(mlir::func::FuncOp function, Inventory &inventory);
  void addStep(mlir::Operation *op, const BufferTable &buffers,
               Inventory &inventory);
  void addDecode(DecodeOp decode, const BufferTable &buffers,
                 Inventory &inventory);
  double countLinks(const DecodedTensor &tensor, const BufferTable &buffers);
  double getSurcharge(const Decoding &result) const;
  void addInterface(Inventory &inventory);
  void measureTime();
  void addSliceCosts(const DecodeSite &site, int64_t decodedBytes,
                     SiteCost &cost) const;
  void measurePressure();

  mlir::ModuleOp module;
  const TflmPlatform *platform;
  std::shared_ptr<KernelPrices> prices;
  CostsAttr costs;
  std::vector<Subgraph> subgraphs;
  /// Every tensor of every subgraph, in the file's order. A constant has no
  /// bytes here.
  std::vector<ArenaBuffer> tensors;
  llvm::DenseMap<mlir::Value, size_t> tensorOf;
  int64_t vacancies = 0;
  int64_t permanentBytes = 0;
  /// The part of `permanentBytes` that is still free while TFLM plans.
  int64_t lateBytes = 0;
  /// The most that a kernel borrows while it prepares.
  int64_t preparingBytes = 0;
  double plainNanoseconds = 0;
  double addedNanoseconds = 0;
  llvm::DenseMap<mlir::Operation *, double> decodeNanoseconds;
  /// By ancillary data, which many decodes may share.
  llvm::DenseMap<mlir::Value, LinkEstimate> linkEstimates;
  ArenaLayout layout;
  /// Has no entry for an operator that the main subgraph never reaches.
  llvm::DenseMap<mlir::Operation *, Pressure> pressure;
};

} // namespace crimp::tfl

#endif // CRIMP_DIALECT_TFLITE_IR_TFLMMODEL_H
