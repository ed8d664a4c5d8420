//===- LayerToEmitC.cpp - From layers to C --------------------------------===//

#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"

#include "CText.h"
#include "Header.h"
#include "SelfTest.h"
#include "mlir/Dialect/EmitC/IR/EmitC.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace crimp {
#define GEN_PASS_DEF_CONVERTLAYERTOEMITCPASS
#include "crimp/Conversion/LayerToEmitC/Internal/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// That of kernels/crimp_kernels.h.
constexpr int kKernelsVersion = 1;

namespace {
class SourceBuilder {
public:
  SourceBuilder(const Program &program, StringRef name, emitc::FileOp file)
      : program(program), name(name), b(file.getLoc(), file.getContext()) {
    b.setInsertionPointToEnd(file.getBody());
  }

  void build(ArrayRef<uint32_t> answers);

private:
  void addText(const Twine &text) { emitc::VerbatimOp::create(b, text.str()); }
  void addLines(StringRef text);
  void addDatum(const Datum &datum);
  /// Makes NAME_suffix, whose `body` sees the parameters by these names.
  void addFunction(StringRef suffix, ArrayRef<StringRef> parameters,
                   bool returnsStatus, function_ref<void()> body);
  void addStep(const Step &step, Value tick);
  void addStage(const Stage &stage);
  size_t getNumber(const Step &step) const {
    return &step - program.steps.data();
  }

  const Program &program;
  StringRef name;
  ImplicitLocOpBuilder b;
};
} // namespace

/// The printer indents only the first line of an op.
void SourceBuilder::addLines(StringRef text) {
  for (StringRef line : llvm::split(text, '\n'))
    addText(line);
}

void SourceBuilder::addDatum(const Datum &datum) {
  const bool needsAlignment =
      datum.role != Datum::Role::Description && getElementBytes(datum.type) < 4;
  Type type = b.getType<emitc::OpaqueType>(
      (needsAlignment ? "CRIMP_ALIGNED " : "") + datum.type.str());
  if (datum.length)
    type = emitc::ArrayType::get({*datum.length}, type);
  auto value = b.getAttr<emitc::OpaqueAttr>(
      datum.bytes.empty() ? datum.initializer
                          : formatElements(datum.type, datum.bytes));
  emitc::GlobalOp::create(b, datum.name, type, value,
                          /*extern_specifier=*/false, /*static_specifier=*/true,
                          /*const_specifier=*/true);
}

void SourceBuilder::addFunction(StringRef suffix,
                                ArrayRef<StringRef> parameters,
                                bool returnsStatus, function_ref<void()> body) {
  addText("");
  Type status = b.getType<emitc::OpaqueType>("int");
  SmallVector<Type> pointers(
      parameters.size(),
      emitc::PointerType::get(b.getType<emitc::OpaqueType>("void")));
  auto function = emitc::FuncOp::create(
      b, (name + "_" + suffix).str(),
      b.getFunctionType(pointers,
                        returnsStatus ? TypeRange(status) : TypeRange()));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(function.addEntryBlock());
  for (auto [parameter, value] :
       llvm::zip_equal(parameters, function.getArguments()))
    emitc::VerbatimOp::create(
        b,
        parameter.empty()
            ? "(void){};"
            : ("int8_t *const " + parameter + " = (int8_t *){};").str(),
        value);
  body();
  emitc::ReturnOp::create(
      b, returnsStatus ? emitc::LiteralOp::create(b, status, "0").getResult()
                       : Value());
}

void SourceBuilder::addStep(const Step &step, Value tick) {
  Operation *op = step.turn->op;
  b.setLoc(op->getLoc());
  addText(llvm::formatv("/* Layer {0}: {1} to {2}. */", getNumber(step),
                        getName(step.form.kernel),
                        isa<StoreOp>(op)
                            ? "the state"
                            : formatShape(getShape(op->getResult(0)))));
  for (const Call &call : step.calls) {
    SmallVector<Attribute> arguments;
    auto add = [&](const Twine &text) {
      arguments.push_back(b.getAttr<emitc::OpaqueAttr>(text.str()));
    };
    llvm::for_each(call.arguments, add);
    if (tick)
      add(llvm::formatv("crimp_due(tick, {0}, {1}, {2})", step.turn->delay,
                        step.turn->period, call.rows));
    else if (call.rows != 0)
      add("crimp_all(" + Twine(call.rows) + ")");
    emitc::CallOpaqueOp::create(b, TypeRange(),
                                ("crimp_" + getName(call.kernel)).str(),
                                ValueRange(), b.getArrayAttr(arguments));
  }
}

void SourceBuilder::addStage(const Stage &stage) {
  if (!stage.isStreamed())
    return addStep(program.steps[stage.first], nullptr);
  addText(llvm::formatv("/* Layers {0} to {1} take turns, so only a few rows "
                        "lie between them. */",
                        stage.first, stage.first + stage.turns.size() - 1));
  auto getBound = [&](int64_t value) {
    return emitc::LiteralOp::create(b, b.getIntegerType(32, /*isSigned=*/false),
                                    std::to_string(value));
  };
  Value first = getBound(0), end = getBound(stage.ticks), stride = getBound(1);
  auto loop = emitc::ForOp::create(b, first, end, stride);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  emitc::VerbatimOp::create(b, "const uint32_t tick = {};",
                            loop.getInductionVar());
  for (const Step &step : program.getSteps(stage))
    addStep(step, loop.getInductionVar());
}

void SourceBuilder::build(ArrayRef<uint32_t> answers) {
  addText("/* " + kGeneratedMark +
          " Generate it again rather than edit it. */\n");
  emitc::IncludeOp::create(b, (name + ".h").str(),
                           /*is_standard_include=*/false);
  emitc::IncludeOp::create(b, "crimp_kernels.h", /*is_standard_include=*/false);
  if (!program.resets.empty())
    emitc::IncludeOp::create(b, "string.h", /*is_standard_include=*/true);
  addText("\n#if CRIMP_KERNELS_VERSION != " + Twine(kKernelsVersion) +
          "\n#error \"The kernels are from another release. Generate all this "
          "folder's models again.\"\n#endif");
  for (const Step &step : program.steps) {
    addText(llvm::formatv("\n/* Layer {0}: \"{1}\" */", getNumber(step),
                          makeCommentSafe(getLayerName(step.turn->op))));
    // A description reads better before the arrays.
    SmallVector<const Datum *> data = step.data;
    std::stable_partition(data.begin(), data.end(), [](const Datum *datum) {
      return datum->role == Datum::Role::Description;
    });
    for (const Datum *datum : data)
      addDatum(*datum);
  }
  if (!program.initialValues.empty())
    addText("\n/* What a reset puts in the state. */");
  for (const Datum *datum : program.initialValues)
    addDatum(*datum);
  const StringRef state = program.resets.empty() ? "" : "state";
  addFunction("reset", {state}, /*returnsStatus=*/false, [&] {
    for (const std::string &statement : program.resets)
      addText(statement);
  });
  // A model may only store constants, and return its input.
  const bool usesArena = llvm::any_of(program.steps, [](const Step &step) {
    return llvm::any_of(step.calls, [](const Call &call) {
      return llvm::any_of(call.arguments, [](StringRef text) {
        return text.starts_with("arena");
      });
    });
  });
  addFunction("run", {usesArena ? "arena" : "", state},
              /*returnsStatus=*/true, [&] {
                for (const Stage &stage : program.stages)
                  addStage(stage);
              });
  if (!answers.empty())
    addFunction("self_test", {"arena", "state"}, /*returnsStatus=*/true,
                [&] { addLines(formatSelfTest(program, name, answers)); });
}

namespace {
struct ConvertLayerToEmitC
    : crimp::impl::ConvertLayerToEmitCPassBase<ConvertLayerToEmitC> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (StringRef fault = findNameFault(name); !fault.empty()) {
      emitError(module.getLoc())
          << "cannot call a model '" << name << "': " << fault;
      return signalPassFailure();
    }
    FailureOr<std::unique_ptr<Program>> program = Program::build(module);
    if (failed(program))
      return signalPassFailure();

    SmallVector<Operation *> old(llvm::make_pointer_range(module.getOps()));
    auto b =
        ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
    auto header = emitc::FileOp::create(b, name + ".h");
    SourceBuilder(**program, name, emitc::FileOp::create(b, name + ".c"))
        .build(answers);
    b.setInsertionPointToEnd(header.getBody());
    emitc::VerbatimOp::create(b,
                              formatHeader(**program, name, !answers.empty()));
    for (Operation *op : old)
      op->erase();
  }
};
} // namespace
