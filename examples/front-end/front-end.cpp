//===- front-end.cpp - A front end that gets its weights compressed -------===//
//
// Builds one int8 layer in TOSA, adds crimp's pipeline and prints the result,
// which crimp-compile turns into code.
//
//===----------------------------------------------------------------------===//

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;

static constexpr int64_t kInputs = 64;
static constexpr int64_t kOutputs = 32;

static Value buildConstant(ImplicitLocOpBuilder &builder,
                           ArrayRef<int64_t> shape, ArrayRef<int8_t> values) {
  auto type = RankedTensorType::get(shape, builder.getI8Type());
  return tosa::ConstOp::create(builder, type,
                               DenseElementsAttr::get(type, values));
}

/// `main` multiplies a vector by a matrix of weights.
static OwningOpRef<ModuleOp> buildModel(MLIRContext &context) {
  ImplicitLocOpBuilder builder(UnknownLoc::get(&context), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder.getLoc());
  builder.setInsertionPointToStart(module->getBody());

  Type input = RankedTensorType::get({1, 1, kInputs}, builder.getI8Type());
  Type output = RankedTensorType::get({1, 1, kOutputs}, builder.getI32Type());
  auto function = func::FuncOp::create(builder, "main",
                                       builder.getFunctionType(input, output));
  builder.setInsertionPointToStart(function.addEntryBlock());

  // A real front end would read these from a checkpoint.
  SmallVector<int8_t> values;
  for (int i = 0; i < kInputs * kOutputs; ++i)
    values.push_back(static_cast<int8_t>(i * i % 7 - 2));
  Value weights = buildConstant(builder, {1, kInputs, kOutputs}, values);
  Value zero = buildConstant(builder, {1}, {0});
  Value product = tosa::MatMulOp::create(
      builder, output, function.getArgument(0), weights, zero, zero);
  func::ReturnOp::create(builder, product);
  return module;
}

int main() {
  DialectRegistry registry;
  crimp::registerTosaDialects(registry);
  MLIRContext context(registry);
  context.loadDialect<func::FuncDialect, tosa::TosaDialect>();
  OwningOpRef<ModuleOp> module = buildModel(context);

  PassManager passes(&context);
  crimp::buildTosaCompression(passes);
  if (failed(passes.run(*module)))
    return 1;

  module->print(llvm::outs());
  return 0;
}
