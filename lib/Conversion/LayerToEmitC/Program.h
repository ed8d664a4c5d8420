//===- Program.h - A model as data and kernel calls -------------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_LAYERTOEMITC_PROGRAM_H
#define CRIMP_LIB_CONVERSION_LAYERTOEMITC_PROGRAM_H

#include "crimp/Dialect/Layer/Internal/Builder.h"
#include "crimp/Dialect/Layer/Internal/Schedule.h"

#include <deque>

namespace crimp::layer {

/// A constant of the C file.
struct Datum {
  enum class Role : uint8_t { Description, Weights, Parameters };

  Role role;
  std::string name;
  /// Of the whole if it has an `initializer`, and else of each element.
  llvm::StringRef type;
  std::string initializer;
  std::vector<uint8_t> bytes;
  /// Nothing unless it is an array.
  std::optional<int64_t> length;
  int64_t flashBytes = 0;
};

struct Call {
  Kernel kernel;
  /// As C expressions. The rows, if it takes them, come after these.
  llvm::SmallVector<std::string, 8> arguments;
  /// All the rows there are; 0 if it takes none.
  int64_t rows = 0;
  /// Whether the run ends unless it returns 0.
  bool returnsStatus = false;
};

struct Step {
  const Turn *turn;
  Form form;
  /// Those that no earlier step has.
  llvm::SmallVector<const Datum *> data;
  llvm::SmallVector<Call, 1> calls;
};

class Program {
public:
  /// Fails with an error unless `module` has been through all layer passes.
  static mlir::FailureOr<std::unique_ptr<Program>> build(mlir::ModuleOp module);

  /// In the arena.
  int64_t getOffset(mlir::Value tensor) const;
  int64_t getArenaBytes() const;
  llvm::ArrayRef<Step> getSteps(const Stage &stage) const {
    return llvm::ArrayRef(steps).slice(stage.first, stage.turns.size());
  }

  /// The arrays that a weights file would hold.
  llvm::SmallVector<const Datum *> getWeights() const;
  bool bindsWeights() const { return model->hasAttr(kBindsWeightsAttr); }

  mlir::func::FuncOp model;
  Graph graph;
  StateLayout states;
  /// The statements that reset them, and the arrays that those read.
  std::vector<std::string> resets;
  llvm::SmallVector<const Datum *> initialValues;
  std::vector<Stage> stages;
  std::vector<Step> steps;

  explicit Program(mlir::func::FuncOp model)
      : model(model), graph(model), states(model) {}

private:
  friend class StepWriter;

  void addResets();

  std::deque<Datum> data;
  /// By the hash of their bytes.
  llvm::DenseMap<uint64_t, llvm::SmallVector<const Datum *, 1>> arrays;
};

/// Gives one step its data and its calls.
class StepWriter {
public:
  StepWriter(Program &program, const BufferTable &buffers, const Stage &stage,
             Step &step)
      : program(program), buffers(buffers), stage(stage), step(step),
        op(step.turn->op) {}

  mlir::LogicalResult run();

private:
  /// These return the C expression for what they add.
  std::string addDescription(llvm::StringRef type, int64_t bytes,
                             std::string initializer,
                             const llvm::Twine &suffix = "");
  std::string addArray(Datum::Role role, const llvm::Twine &suffix,
                       llvm::StringRef type, std::vector<uint8_t> bytes);
  std::string addWords(llvm::StringRef suffix, llvm::ArrayRef<int32_t> words);
  Datum &addDatum(Datum::Role role, const llvm::Twine &suffix,
                  llvm::StringRef type);

  std::string getAddress(mlir::Value tensor);
  std::string getScratch() const;
  /// The rows of `tensor` that exist at once, if it has `rows` in all.
  int64_t getRing(mlir::Value tensor, int64_t rows) const;
  /// A step that does not take turns sees an element-wise tensor as one row.
  int64_t getMapRows() const {
    return stage.isStreamed() ? step.turn->rows : 1;
  }
  /// Each element counts as so many `parts`.
  std::string describeImage(mlir::Value image, int64_t parts = 1) const;
  std::string describeWindow(AxisAttr y, AxisAttr x, RangeAttr range) const;
  std::string describeMap(mlir::Value input, int64_t count) const;

  mlir::LogicalResult write(ConvOp conv);
  mlir::LogicalResult addWeights(ConvOp conv, Call &call, unsigned &rootWidth);
  std::string describeDense(ConvOp conv, unsigned rootWidth,
                            std::vector<uint8_t> &parameters) const;
  /// Adds a Huffman stream and its code, of `count` weights.
  mlir::LogicalResult addHuffman(WeightedOpInterface layer, int64_t count,
                                 Call &call, unsigned &rootWidth);
  /// Adds the weights of a wide layer, and returns their `crimp_coding`.
  template <typename Op>
  mlir::FailureOr<std::string> addWideWeights(Op layer, int64_t count,
                                              Call &call);
  mlir::LogicalResult write(WideConvOp conv);
  mlir::LogicalResult write(EmbeddingOp embedding);
  mlir::LogicalResult write(TakeOp take);
  void addTake(mlir::Value table, mlir::Value indices, Shape result,
               Shape extents);
  mlir::LogicalResult write(MatmulOp matmul);
  mlir::LogicalResult write(ReduceOp reduce);
  mlir::LogicalResult write(NormalizeOp normalize);
  mlir::LogicalResult write(UnaryOp unary);
  mlir::LogicalResult write(SelectOp select);
  mlir::LogicalResult write(ForbidOp forbid);
  mlir::LogicalResult write(CustomOp custom);
  mlir::LogicalResult write(PoolOp pool);
  mlir::LogicalResult write(BinaryOp binary);
  mlir::LogicalResult write(LookupOp lookup);
  mlir::LogicalResult write(ConvertOp convert);
  mlir::LogicalResult write(SoftmaxOp softmax);
  mlir::LogicalResult write(SumOp sum);
  mlir::LogicalResult write(CopyOp copy);
  mlir::LogicalResult write(ResizeOp resize);
  void addCopy(mlir::Value from, mlir::Value to, BlockAttr block,
               size_t number);
  mlir::LogicalResult write(StoreOp store);
  mlir::LogicalResult write(SvdfOp svdf);
  mlir::LogicalResult write(LstmOp lstm);
  /// Appends to `biases` what `zero` adds to each row's sum, with any `own`.
  std::pair<std::string, WeightOrder>
  addMatrix(mlir::Value matrix, llvm::StringRef suffix, int64_t zero,
            llvm::ArrayRef<int32_t> own,
            llvm::SmallVectorImpl<int32_t> &biases);
  /// Adds the addresses of the step's inputs and result to `arguments`.
  mlir::LogicalResult addCall(llvm::ArrayRef<std::string> arguments,
                              int64_t rows);

  Program &program;
  const BufferTable &buffers;
  const Stage &stage;
  Step &step;
  mlir::Operation *op;
};

/// What follows "NAME_" in the name of the user's function for `op`.
std::string getFunctionSuffix(CustomOp op);

} // namespace crimp::layer

#endif // CRIMP_LIB_CONVERSION_LAYERTOEMITC_PROGRAM_H
