//===- XnnpackReader.cpp - A delegate's graph, read and narrowed ----------===//

#include "TableMutator.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Driver/Commands.h"
#include "crimp/Format/ExecuTorch/ExecuTorchFile.h"
#include "crimp/Format/ExecuTorch/Internal/Xnnpack.h"
#include "crimp/Narrow/Internal/Choices.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace crimp;
using fuzz::require;
namespace xnn = et::xnn;

/// Calls the graph with one input and one output, and has 256 floats for it
/// under the key "w".
constexpr StringLiteral kCaller = R"(
crimp.buffer @graph align 16 = dense<0> : tensor<1xi8>
crimp.buffer @w align 16 = dense<1.5> : tensor<256xf32>
func.func @forward() attributes {et.fields = {
    name = "forward", inputs = array<i32: 0>, outputs = array<i32: 1>,
    delegates = [{id = "XnnpackBackend", processed = {buffer = @graph}}],
    values = [{val_type = "Null", val = {}}, {val_type = "Null", val = {}}]}} {
  et.chain {}
  et.instruction "DelegateCall" {args = array<i32: 0, 1>}
  return
}
crimp.named_data "w" = @w align 16
et.program {}
)";

static OwningOpRef<ModuleOp> makeCaller(MLIRContext &context,
                                        ArrayRef<uint8_t> blob) {
  context.loadDialect<et::ExecuTorchDialect, func::FuncDialect>();
  auto program = parseSourceString<ModuleOp>(kCaller, &context);
  program->lookupSymbol<BufferOp>("graph").setDataAttr(
      referToBytes(&context, "graph", blob));
  return program;
}

static std::optional<xnn::Graph> readGraph(ModuleOp program) {
  return xnn::readDelegates(program).front().graph;
}

static bool areEqual(MLIRContext *context, const xnn::Graph &a,
                     const xnn::Graph &b) {
  auto isSame = [&](const Fields &x, const Fields &y) {
    return x.getAttr(context) == y.getAttr(context);
  };
  // Only where a constant lies in the blob may change.
  auto isSameEntry = [&](const Fields &x, const Fields &y) {
    return x.getInt("size") == y.getInt("size") &&
           x.getString("named_key") == y.getString("named_key");
  };
  ArrayRef<Attribute> entries = a.fields.getTables("constant_data");
  return a.fields.getTables("xnodes") == b.fields.getTables("xnodes") &&
         llvm::equal(
             entries,
             b.fields.getTables("constant_data").take_front(entries.size()),
             isSameEntry) &&
         llvm::equal(a.constants, b.constants,
                     [](auto &x, auto &y) { return x.bytes == y.bytes; }) &&
         llvm::equal(a.tensors, b.tensors, [&](auto &x, auto &y) {
           return isSame(x.second.fields, y.second.fields) &&
                  x.second.quantizationKind == y.second.quantizationKind &&
                  isSame(x.second.quantization, y.second.quantization);
         });
}

/// Gives `check` the program as it is read back from its file.
static void reread(ModuleOp program, function_ref<void(ModuleOp)> check) {
  require(program && succeeded(mlir::verify(program)),
          "a rewritten program is valid");
  FailureOr<Image> image = et::exportProgram(program);
  require(succeeded(image), "a rewritten program can be written");
  const std::vector<uint8_t> file = image->flatten();
  OwningOpRef<ModuleOp> again = et::importProgram(
      {llvm::toStringRef(file), "narrowed"}, program.getContext());
  require(again && readGraph(*again), "a rewritten graph can be read");
  check(*again);
}

static void narrowTo(Precision precision, ModuleOp program,
                     const Narrower &narrower) {
  const PrecisionChoices choices(program.getContext(), narrower.weights,
                                 precision, {});
  const PrecisionChoices::Choice choice = choices.chooseToSave(INT64_MAX);
  reread(narrower.rewrite(choice).get(), [&](ModuleOp narrowed) {
    require(int64_t(createProgramNarrower(narrowed)->weights.size()) <=
                llvm::count(choice, nullptr),
            "no chosen weight stays wide");
    const xnn::Graph before = *readGraph(program), after = *readGraph(narrowed);
    for (const auto &[id, old] : before.tensors) {
      const xnn::Tensor &tensor = *after.find(id);
      ArrayRef<uint8_t> bytes = after.constants[tensor.getData()].bytes;
      require(tensor.isFp32() == old.isFp32()
                  ? bytes == before.constants[old.getData()].bytes
                  : getByteSize(tensor.getType(program.getContext())) ==
                        int64_t(bytes.size()),
              "a constant keeps its bytes, or has those of its new type");
    }
  });
}

bool fuzz::readXnnpackGraph(StringRef blob) {
  QuietContext context;
  OwningOpRef<ModuleOp> program =
      makeCaller(context, llvm::arrayRefFromStringRef(blob));
  std::optional<xnn::Graph> graph = readGraph(*program);
  if (!graph)
    return false;
  const MemoryFile file(
      llvm::toStringRef(et::exportProgram(*program)->flatten()));
  require(succeeded(inspect(context, file.getPath())),
          "a program with a graph can be inspected");

  const std::vector<uint8_t> written = cantFail(graph->write(&context));
  std::optional<xnn::Graph> again = readGraph(*makeCaller(context, written));
  require(again && areEqual(&context, *graph, *again),
          "a graph is read as it was written");

  std::unique_ptr<Narrower> narrower = createProgramNarrower(*program);
  if (narrower->weights.empty())
    return true;
  for (Precision precision :
       {Precision::Fp16, Precision::Int8, Precision::Int4})
    narrowTo(precision, *program, *narrower);
  reread(narrower->probe().module.get(), [](ModuleOp) {});
  return true;
}

/// Gives each constant of floats the size that its tensor's shape calls for.
static void fitGraphConstants(fuzz::TableMutator &graph, int64_t dataSize) {
  MLIRContext *context = &graph.context;
  SmallVector<Attribute> entries(graph.root.getTables("constant_data"));
  graph.forEach("XNNTensorValue", [&](Fields &fields) {
    const xnn::Tensor tensor{fields};
    RankedTensorType type = tensor.getType(context);
    const auto index = size_t(tensor.getData());
    if (!type || index == 0 || index >= entries.size())
      return;
    Fields entry = entries[index];
    const int64_t size = getByteSize(type).value_or(INT64_MAX);
    if (size <= dataSize && entry.getInt("offset") <= dataSize - size)
      entries[index] = entry.setInt(context, "size", size).getAttr(context);
  });
  graph.root.set("constant_data", ArrayAttr::get(context, entries));
}

std::vector<uint8_t> fuzz::mutateXnnpackGraph(StringRef blob, unsigned seed) {
  using namespace llvm::support::endian;
  // The places of the header's fields.
  enum : uint8_t {
    GraphOffset = 10,
    GraphSize = 14,
    DataOffset = 18,
    End = 32
  };
  if (blob.size() < End)
    return {};
  auto get = [&](size_t place) { return read32le(blob.data() + place); };
  TableMutator graph(xnn::getGraphSchema(),
                     blob.substr(get(GraphOffset), get(GraphSize)), seed);
  if (!graph)
    return {};
  StringRef data = blob.substr(get(DataOffset));
  if (graph.below(4) == 0) {
    graph.changeSize("dims");
    fitGraphConstants(graph, int64_t(data.size()));
  } else {
    graph.changeField();
  }
  std::vector<uint8_t> tables = graph.write();
  if (tables.empty())
    return {};
  llvm::copy(StringRef("XN01"), &tables[4]);

  std::vector<uint8_t> changed =
      llvm::arrayRefFromStringRef(blob.take_front(End));
  write32le(&changed[GraphOffset], End);
  write32le(&changed[GraphSize], tables.size());
  write32le(&changed[DataOffset], End + tables.size());
  llvm::append_range(changed, tables);
  llvm::append_range(changed, data);
  return changed;
}
