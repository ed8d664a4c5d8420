//===- Schedule.h - When layers run, and what memory is live ----*- C++ -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_SCHEDULE_H
#define CRIMP_DIALECT_LAYER_INTERNAL_SCHEDULE_H

#include "crimp/Dialect/Layer/Internal/Kernels.h"

namespace crimp::layer {

/// The rows that a step's kernel counts in, if it is streamed.
int64_t getRowCount(mlir::Operation *step);

/// One layer's part in a stage. It makes row r at tick `delay + r * period`.
struct Turn {
  mlir::Operation *op = nullptr;
  int64_t rows = 1;
  int64_t delay = 0;
  int64_t period = 1;
  /// The rows of its result that exist at once.
  int64_t ring = 1;

  int64_t getBytes() const {
    return layer::getBytes(op->getResult(0)) / rows * ring;
  }
};

/// Neighbouring steps that take turns, so that the tensors between them never
/// exist whole; or a single step.
struct Stage {
  size_t first = 0;
  llvm::SmallVector<Turn, 1> turns;
  int64_t ticks = 1;
  /// For each input that nothing reads later: how far before it the last step's
  /// result must start, if it is to overwrite that input as it goes.
  llvm::SmallVector<std::pair<mlir::Value, int64_t>, 1> leads;

  bool isStreamed() const { return turns.size() > 1; }
};

/// A stage, with what its layers' kernels add.
struct StageUse {
  const Stage *stage;
  int64_t scratchBytes;
  /// Whether `Stage::leads` hold.
  bool overwritesInputs;

  bool operator==(const StageUse &other) const {
    return std::tie(stage, scratchBytes, overwritesInputs) ==
           std::tie(other.stage, other.scratchBytes, other.overwritesInputs);
  }
};

struct Placement {
  int64_t arenaBytes = 0;
  llvm::DenseMap<mlir::Value, int64_t> offsets;
  /// By stage.
  llvm::SmallVector<int64_t> scratchOffsets;
};

class Graph {
public:
  explicit Graph(mlir::func::FuncOp model);

  llvm::ArrayRef<mlir::Operation *> getSteps() const { return steps; }
  /// Nothing unless the steps from `first` to `last` can take turns. If they
  /// cannot, then no longer range that ends at `last` can.
  std::optional<Stage> makeStage(size_t first, size_t last) const;
  /// Those that `layer.stage` states. Fails with an error if one is impossible.
  mlir::FailureOr<std::vector<Stage>> readStages() const;

  /// The least arena that a stage needs, without its scratch.
  int64_t getPeakBytes(const Stage &stage, bool overwritesInputs) const;
  /// The pairs of tensors that are live together, which `place` keeps apart.
  int64_t countLivePairs() const;
  /// `stages` must cover the steps in order.
  Placement place(llvm::ArrayRef<StageUse> stages) const;

private:
  void addSteps(mlir::Block &block);
  /// Keeps the operands of `op` until the next step; if there is an `outside`,
  /// only those that can be seen from there.
  void markReads(mlir::Operation *op, mlir::Region *outside);
  bool setTiming(Stage &stage) const;
  void setRings(Stage &stage) const;
  void setLeads(Stage &stage) const;

  mlir::func::FuncOp model;
  std::vector<mlir::Operation *> steps;
  llvm::DenseMap<mlir::Operation *, size_t> positions;
  /// For each value that has memory in the arena. The model's outputs are read
  /// after the last step.
  llvm::DenseMap<mlir::Value, size_t> lastReads;
  /// The bytes that are live as each step starts, if every tensor is whole.
  std::vector<int64_t> liveBefore;
};

/// As the IR states it.
Form readForm(mlir::Operation *step, const Stage &stage);
StageUse readUse(const Stage &stage);

} // namespace crimp::layer

#endif // CRIMP_DIALECT_LAYER_INTERNAL_SCHEDULE_H
