//===- Destination.h - The function that is being built ---------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_TFLITETOLAYER_DESTINATION_H
#define CRIMP_LIB_CONVERSION_TFLITETOLAYER_DESTINATION_H

#include "crimp/Dialect/Crimp/IR/Expansion.h"
#include "crimp/Dialect/Layer/Internal/Builder.h"
#include "crimp/Dialect/Layer/Internal/Refusals.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"

#include <map>

namespace crimp::tfl {

using layer::Integers;
using layer::Shape;

/// The function that is being built, and what it has for the model's tensors.
class Destination {
public:
  explicit Destination(mlir::ModuleOp module)
      : builder(module.getContext()), buffers(module),
        subgraphs(module.getOps<mlir::func::FuncOp>()),
        allowance(getAllowance(module)) {}

  /// Adds the operators of `subgraph`, and returns what stands for its outputs.
  llvm::SmallVector<mlir::Value> convert(mlir::func::FuncOp subgraph,
                                         mlir::ValueRange inputs);

  /// The result of a refused operator stands for itself, so that its readers
  /// can still be checked.
  mlir::Value read(mlir::Value tensor);
  /// A constant with the name of `tensor`.
  mlir::Value createConstant(mlir::Value tensor, BufferOp buffer,
                             mlir::Type type);
  /// At the function's start, where every branch sees it.
  mlir::Value createState(mlir::Location loc, mlir::Type type,
                          llvm::ArrayRef<int8_t> initial);

  /// Nothing unless `tensor` is dense, and nothing ever writes to it.
  std::optional<llvm::ArrayRef<uint8_t>>
  getFixedBytes(mlir::Value tensor) const;
  /// The constant of which `tensor` is the DEQUANTIZE, or else `tensor`.
  mlir::Value getStored(mlir::Value tensor) const;
  /// The elements of an int4 or int8 constant, a byte each.
  std::vector<uint8_t> getUnpacked(mlir::Value constant) const;
  /// The numbers that a constant, or its DEQUANTIZE, stands for.
  std::optional<llvm::SmallVector<float>> getFloats(mlir::Value tensor) const;
  /// Why layers cannot read or write `tensor`; empty if they can.
  std::string whyNotHeld(mlir::Value tensor) const;
  /// Refuses the whole model, of which no more is then converted.
  void refuseSize(const llvm::Twine &cause, llvm::StringRef name);

  mlir::OpBuilder builder;
  BufferTable buffers;
  llvm::SmallVector<mlir::func::FuncOp> subgraphs;
  mlir::func::FuncOp model;
  llvm::DenseMap<mlir::Value, mlir::Value> values;
  layer::Refusals refusals;
  /// How deep in branches and loops the builder is, and the operators so far.
  size_t depth = 0;
  size_t nestedOperators = 0;
  /// The inputs and outputs of all operators so far.
  size_t operands = 0;
  /// For constants. Each use of weights is laid out and coded anew.
  Allowance allowance;
  bool isTooLarge = false;

  struct Variable {
    /// Null until an operator needs it.
    mlir::Value state;
    /// What CALL_ONCE has assigned, if anything.
    std::optional<llvm::ArrayRef<uint8_t>> initial;
  };
  /// By container and name.
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, Variable> variables;
  /// The variable tensors that an operator has taken for its state.
  llvm::DenseSet<mlir::Value> takenStates;
};

/// Such as "has float32 tensors".
std::string describeElements(mlir::Value tensor);
/// What `layer.port` holds for `tensor`.
mlir::DictionaryAttr getPort(mlir::Value tensor);

} // namespace crimp::tfl

#endif // CRIMP_LIB_CONVERSION_TFLITETOLAYER_DESTINATION_H
