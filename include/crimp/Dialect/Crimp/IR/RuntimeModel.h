//===- RuntimeModel.h - What a plan costs on the device ---------*- C++ -*-===//
//
// The planner knows bytes and codecs. A format's dialect tells it the rest:
// memory, time, and which consumers can be cut into slices.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_DIALECT_CRIMP_IR_RUNTIMEMODEL_H
#define CRIMP_DIALECT_CRIMP_IR_RUNTIMEMODEL_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "mlir/IR/DialectInterface.h"

namespace crimp {

/// How `channels` output channels divide into slices of `slice`.
struct Slicing {
  int64_t channels = 0;
  int64_t slice = 0;

  /// A lone last channel joins the slice before it: with one scale, a kernel
  /// would take it for a per-tensor layer.
  int64_t getCount() const {
    return slice ? (channels + slice - 2) / slice : 1;
  }
  int64_t getSize(int64_t piece) const {
    return piece + 1 < getCount() ? slice : channels - (piece * slice);
  }
  int64_t getLargestSize() const {
    return std::max(slice, getSize(getCount() - 1));
  }
};

struct PlannedTensor {
  ConstantOp constant;
  Codec codec = Codec::Lut;
  unsigned width = 0;
  /// Tensors with the same number share their ancillary data.
  std::optional<size_t> table;
};

/// The decode that a plan puts before one consumer.
struct DecodeSite {
  mlir::Operation *consumer = nullptr;
  llvm::SmallVector<PlannedTensor, 2> tensors;
  /// With slices, `tensors` holds the weights alone.
  Slicing slicing;
};

struct SiteCost {
  /// The records that slicing adds, apart from those of its decodes.
  int64_t fileBytes = 0;
  /// Arena that is never reused.
  int64_t permanentBytes = 0;
  /// The most reusable arena that is live at once around the consumer.
  int64_t peakBytes = 0;
  /// Added to each inference, apart from the decoding of elements.
  double nanoseconds = 0;
  /// The part of `peakBytes` that the site's tensors take turns in.
  int64_t sharedBytes = 0;
};

struct ArenaUse {
  int64_t permanent = 0;
  int64_t reusable = 0;
  /// What the runtime borrows of the reusable part while it loads the model.
  int64_t loading = 0;

  int64_t getTotal() const { return permanent + reusable; }
  int64_t getRequired() const {
    return permanent + std::max(reusable, loading);
  }
};

/// The base class stands for a runtime on which nothing costs anything.
class RuntimeModel {
public:
  virtual ~RuntimeModel() = default;

  /// Asks each loaded dialect for a model of `module` on its target.
  static std::unique_ptr<RuntimeModel> create(mlir::ModuleOp module);

  /// The output channels that the consumer can be cut along, with `weights`
  /// cut alike; 0 if it cannot be.
  virtual int64_t getSliceableChannels(mlir::OpOperand &weights) const {
    return 0;
  }
  virtual SiteCost getCost(const DecodeSite &site) const { return {}; }
  /// The same, given the cost without the site's last tensor. A consumer may
  /// have thousands, and this need not go through them all.
  virtual SiteCost extendCost(const DecodeSite &site,
                              const SiteCost &before) const {
    return getCost(site);
  }
  /// The arena of the module if `sites` were added to it.
  virtual ArenaUse simulate(llvm::ArrayRef<DecodeSite> sites) const {
    return {};
  }
  /// The time of one inference, without any decode.
  virtual double getPlainNanoseconds() const { return 0; }
};

struct RuntimeModelInterface
    : mlir::DialectInterface::Base<RuntimeModelInterface> {
  RuntimeModelInterface(mlir::Dialect *dialect) : Base(dialect) {}

  /// Null if `target` is not one of this dialect's.
  virtual std::unique_ptr<RuntimeModel> create(mlir::ModuleOp module,
                                               TargetAttr target) const = 0;
};

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_IR_RUNTIMEMODEL_H
