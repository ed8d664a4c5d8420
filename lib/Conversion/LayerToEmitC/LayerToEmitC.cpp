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
  SourceBuilder(const Program &program,
                const ConvertLayerToEmitCPassOptions &options,
                emitc::FileOp file)
      : program(program), options(options), name(options.name),
        b(file.getLoc(), file.getContext()) {
    b.setInsertionPointToEnd(file.getBody());
  }

  void build();

private:
  void addText(const Twine &text) { emitc::VerbatimOp::create(b, text.str()); }
  void addLines(StringRef text);
  void addDatum(const Datum &datum);
  /// Makes NAME_suffix, whose `body` sees the parameters by these names.
  void addFunction(StringRef suffix, ArrayRef<StringRef> parameters,
                   bool returnsStatus, function_ref<void()> body);
  void addStep(const Step &step, Value tick);
  void addStage(const Stage &stage);
  void addBlock(Block &block);
  void addData();
  void addRun();
  /// Whether an argument of any call mentions `text`.
  bool mentions(StringRef text) const;
  size_t getNumber(const Step &step) const {
    return &step - program.steps.data();
  }

  const Program &program;
  const ConvertLayerToEmitCPassOptions &options;
  size_t nextStage = 0;
  size_t nextWeights = 0;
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
  const bool isWeights = datum.role == Datum::Role::Weights;
  if (isWeights && program.bindsWeights())
    return addText(llvm::formatv(
        "#define {0} ((const {1} *)(const void *)(weights + {2}))", datum.name,
        datum.type, options.weightOffsets[nextWeights++]));
  Type type = b.getType<emitc::OpaqueType>(
      (Twine(needsAlignment ? "CRIMP_ALIGNED " : "") +
       (isWeights && !options.section.empty() ? "WEIGHTS_SECTION " : "") +
       datum.type)
          .str());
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
  std::string destination;
  if (auto store = dyn_cast<StoreOp>(op))
    destination = isStep(store.getState().getDefiningOp()) ? " to a variable"
                                                           : " to the state";
  else if (getBytes(op->getResult(0)) != 0)
    destination = " to " + formatShape(getShape(op->getResult(0)));
  addText(llvm::formatv("/* Layer {0}: {1}{2}. */", getNumber(step),
                        getName(step.form.kernel), destination));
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
    auto custom = dyn_cast<CustomOp>(op);
    Type status = b.getType<emitc::OpaqueType>("int");
    auto made = emitc::CallOpaqueOp::create(
        b, call.returnsStatus ? TypeRange(status) : TypeRange(),
        custom ? (name + "_" + getFunctionSuffix(custom)).str()
               : ("crimp_" + getName(call.kernel)).str(),
        ValueRange(), b.getArrayAttr(arguments));
    for (Value result : made.getResults())
      emitc::VerbatimOp::create(b, "if ({} != 0) return {};",
                                ValueRange{result, result});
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

void SourceBuilder::addBlock(Block &block) {
  auto getCondition = [&](Operation &op) -> Value {
    return emitc::LiteralOp::create(
        b, b.getI1Type(),
        "arena[" + std::to_string(program.getOffset(op.getOperand(0))) + "]");
  };
  auto fill = [&](Region &region, Region &source) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&region.front());
    addBlock(source.front());
    emitc::YieldOp::create(b);
  };
  for (Operation &op : block) {
    if (nextStage < program.stages.size() &&
        program.stages[nextStage].turns.front().op == &op) {
      addStage(program.stages[nextStage++]);
    } else if (auto branch = dyn_cast<IfOp>(op)) {
      auto made =
          emitc::IfOp::create(b, getCondition(op), /*withElseRegion=*/true);
      fill(made.getThenRegion(), branch.getThenBranch());
      fill(made.getElseRegion(), branch.getElseBranch());
    } else if (auto loop = dyn_cast<WhileOp>(op)) {
      addText("for (;;) {");
      addBlock(loop.getTest().front());
      addBlock(loop.getLoop().front());
      addText("}");
    } else if (isa<ConditionOp>(op)) {
      emitc::VerbatimOp::create(b, "if (!{}) break;", getCondition(op));
    }
  }
}

bool SourceBuilder::mentions(StringRef text) const {
  return llvm::any_of(program.steps, [&](const Step &step) {
    return llvm::any_of(step.calls, [&](const Call &call) {
      return llvm::any_of(call.arguments,
                          [&](StringRef own) { return own.contains(text); });
    });
  });
}

void SourceBuilder::addData() {
  if (!options.section.empty())
    addText("\n#define WEIGHTS_SECTION __attribute__((section(\"" +
            options.section + "\")))");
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
}

void SourceBuilder::addRun() {
  // A model may only store constants, and return its input.
  const bool usesArena = mentions("arena + ") ||
                         !collect<IfOp>(program.model).empty() ||
                         !collect<WhileOp>(program.model).empty();
  const bool usesState = mentions("state + ") || program.bindsWeights();
  addFunction("run", {usesArena ? "arena" : "", usesState ? "state" : ""},
              /*returnsStatus=*/true, [&] {
                if (program.bindsWeights())
                  addLines("const int8_t *weights;\n"
                           "memcpy(&weights, state, sizeof weights);\n"
                           "if (!weights) return CRIMP_WRONG_WEIGHTS;");
                addBlock(func::FuncOp(program.model).front());
              });
}

/// {0} is the name, {1} the file's size, and {2} its hash from {3}.
constexpr const char *kBind = R"(
int {0}_bind(void *state, const void *weights, size_t bytes) {{
  if (!weights || bytes != {1} || (uintptr_t)weights % 4 != 0 ||
      crimp_hash({3}U, (const int8_t *)weights, {1}) != {2}U)
    weights = NULL;
  memcpy(state, &weights, sizeof weights);
  return weights ? 0 : CRIMP_WRONG_WEIGHTS;
})";

void SourceBuilder::build() {
  addText("/* " + kGeneratedMark +
          " Generate it again rather than edit it. */\n");
  auto include = [&](const Twine &file, bool isStandard = false) {
    emitc::IncludeOp::create(b, file.str(), isStandard);
  };
  include(name + ".h");
  const bool isWide = llvm::any_of(program.steps, [](const Step &step) {
    return isDeclaredAsWide(step.form.kernel);
  });
  include(isWide ? "crimp_wide_kernels.h" : "crimp_kernels.h");
  if (program.states.bytes != 0)
    include("string.h", /*isStandard=*/true);
  addText("\n#if CRIMP_KERNELS_VERSION != " + Twine(kKernelsVersion) +
          "\n#error \"The kernels are from another release. Generate all this "
          "folder's models again.\"\n#endif");
  addData();
  if (program.bindsWeights())
    addText(llvm::formatv(kBind, name, options.weightsBytes,
                          options.weightsHash, hashOutputs({})));
  addFunction("reset", {program.resets.empty() ? "" : "state"},
              /*returnsStatus=*/false, [&] {
                for (const std::string &statement : program.resets)
                  addText(statement);
              });
  addRun();
  if (!options.answers.empty())
    addFunction("self_test", {"arena", "state"}, /*returnsStatus=*/true, [&] {
      addLines(formatSelfTest(program, name, options.answers));
    });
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
    StringRef fault = findSectionFault(section);
    if ((*program)->bindsWeights() &&
        weightOffsets.size() != (*program)->getWeights().size())
      fault = "expected one of 'weight-offsets' for each array";
    if (!fault.empty()) {
      emitError(module.getLoc()) << "cannot place the weights: " << fault;
      return signalPassFailure();
    }
    const ConvertLayerToEmitCPassOptions options = {
        name,         llvm::to_vector(answers),
        section,      llvm::to_vector(weightOffsets),
        weightsBytes, weightsHash};

    SmallVector<Operation *> old(llvm::make_pointer_range(module.getOps()));
    auto b =
        ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
    auto header = emitc::FileOp::create(b, name + ".h");
    SourceBuilder(**program, options, emitc::FileOp::create(b, name + ".c"))
        .build();
    b.setInsertionPointToEnd(header.getBody());
    emitc::VerbatimOp::create(b, formatHeader(**program, options));
    for (Operation *op : old)
      op->erase();
  }
};
} // namespace
