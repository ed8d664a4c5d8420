//===- Program.cpp - Narrow the weights of an ExecuTorch program ----------===//

#include "Tables.h"
#include "XnnpackLayers.h"
#include "crimp/Dialect/Crimp/IR/Expansion.h"
#include "crimp/Format/ExecuTorch/ExternalData.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/BLAKE3.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

/// What XNNPACK's exporter gives its weights.
constexpr int64_t kWeightAlignment = 16;

namespace {
struct FilterSite {
  int64_t id;
  size_t weight;
};

using WeightIdentity =
    std::tuple<const uint8_t *, const void *, std::string, size_t>;

/// A copy of a program that is being rewritten.
struct ProgramCopy {
  explicit ProgramCopy(ModuleOp original)
      : module(cast<ModuleOp>(original->clone(mapping))), buffers(*module) {}

  xnn::Constant store(std::vector<uint8_t> bytes, bool hasKey);
  xnn::StoredFilter store(const Narrowed &form, bool hasKey);
  /// Takes effect with `commitDelegates`.
  LogicalResult replace(const xnn::Delegate &delegate, const xnn::Graph &graph);
  void commitDelegates();

  IRMapping mapping;
  OwningOpRef<ModuleOp> module;
  BufferTable buffers;
  llvm::StringSet<> keys;
  std::map<std::pair<const Narrowed *, bool>, xnn::StoredFilter> filters;
  /// The context keeps every list, so each method gets only one new one.
  DenseMap<Operation *, SmallVector<Attribute>> delegateTables;
};

class ProgramNarrower : public Narrower {
public:
  explicit ProgramNarrower(ModuleOp program);

  OwningOpRef<ModuleOp>
  rewrite(ArrayRef<const Narrowed *> chosen) const override;
  Probe probe() const override;

private:
  size_t addWeight(WideWeight weight);
  void findFilters(const xnn::Delegate &delegate, Allowance &allowance);
  LogicalResult rewriteDelegates(ProgramCopy &copy,
                                 ArrayRef<const Narrowed *> chosen) const;
  void rewriteTables(ProgramCopy &copy,
                     ArrayRef<const Narrowed *> chosen) const;

  ModuleOp program;
  std::vector<xnn::Delegate> delegates;
  /// For each delegate.
  std::vector<std::vector<FilterSite>> filters;
  DenseMap<Operation *, size_t> weightOfTable;
  /// Methods and delegates that share a weight share its narrow form too.
  std::map<WeightIdentity, size_t> known;
};
} // namespace

/// The runtime's cache takes weights with one key to be the same, even across
/// programs. So a key is a hash of the bytes.
xnn::Constant ProgramCopy::store(std::vector<uint8_t> bytes, bool hasKey) {
  std::string key =
      hasKey ? llvm::toHex(llvm::BLAKE3::hash(bytes), /*LowerCase=*/true) : "";
  BufferOp buffer = buffers.getOrCreate(module->getLoc(), "narrow",
                                        std::move(bytes), kWeightAlignment);
  if (hasKey && keys.insert(key).second) {
    OpBuilder builder = OpBuilder::atBlockEnd(module->getBody());
    NamedDataOp::create(builder, module->getLoc(), key, buffer.getSymName(),
                        kWeightAlignment, DictionaryAttr());
  }
  return {key, buffer.getBytes()};
}

xnn::StoredFilter ProgramCopy::store(const Narrowed &form, bool hasKey) {
  auto [place, isNew] = filters.try_emplace({&form, hasKey});
  xnn::StoredFilter &filter = place->second;
  if (!isNew)
    return filter;
  filter.grid = form.grid;
  filter.values = store(form.grid.precision == Precision::Int4
                            ? form.packNibbles(8, /*firstIsHigh=*/false)
                            : form.values,
                        hasKey);
  if (!form.scales.empty())
    filter.scales = store(form.getScaleBytes(), hasKey);
  return filter;
}

LogicalResult ProgramCopy::replace(const xnn::Delegate &delegate,
                                   const xnn::Graph &graph) {
  MLIRContext *context = module->getContext();
  llvm::Expected<std::vector<uint8_t>> blob = graph.write(context);
  if (!blob)
    return emitError(module->getLoc(), toString(blob.takeError()));
  BufferOp buffer = buffers.getOrCreate(
      module->getLoc(), "graph", std::move(*blob),
      int64_t(buffers.lookup(delegate.buffer).getAlignment()));
  auto method = cast<func::FuncOp>(mapping.lookup(delegate.method));
  SmallVector<Attribute> &tables = delegateTables[method];
  if (tables.empty())
    llvm::append_range(tables, getFields(method).getTables("delegates"));
  Fields table = tables[delegate.index];
  tables[delegate.index] =
      table
          .set("processed", table.getTable("processed")
                                .set("buffer", FlatSymbolRefAttr::get(buffer))
                                .getAttr(context))
          .getAttr(context);
  return success();
}

void ProgramCopy::commitDelegates() {
  for (const auto &[op, tables] : delegateTables) {
    auto method = cast<func::FuncOp>(op);
    setFields(method,
              getFields(method).set("delegates",
                                    ArrayAttr::get(op->getContext(), tables)));
  }
}

static WeightIdentity getIdentity(const WideWeight &weight) {
  return {weight.rows.bytes.data(), weight.type.getAsOpaquePointer(),
          weight.consumer, weight.grids.size()};
}

size_t ProgramNarrower::addWeight(WideWeight weight) {
  auto [place, isNew] = known.try_emplace(getIdentity(weight), weights.size());
  if (isNew)
    weights.push_back(std::move(weight));
  return place->second;
}

void ProgramNarrower::findFilters(const xnn::Delegate &delegate,
                                  Allowance &allowance) {
  constexpr size_t longestName = 100;
  std::vector<FilterSite> &sites = filters.emplace_back();
  std::string title = ("delegate " + Twine(delegate.index) + " of \"" +
                       getFields(cast<func::FuncOp>(delegate.method))
                           .getString("name")
                           .take_front(longestName) +
                       "\"")
                          .str();
  if (!delegate.graph) {
    obstacles.push_back(title + " (" + delegate.backend.str() +
                        ") is left alone: " + delegate.obstacle);
    return;
  }
  for (auto &[id, weight] :
       xnn::findWideFilters(program.getContext(), *delegate.graph)) {
    if (weight.name.empty())
      weight.name = "value " + std::to_string(id) + " in " + title;
    // Each new view of the same bytes is rounded and stored anew.
    if (!known.count(getIdentity(weight)) &&
        !allowance.spend(weight.rows.bytes.size())) {
      obstacles.push_back(toString(allowance.refuse(
          "some filters of " + title +
          " stay: they share bytes so often that they would expand to")));
      return;
    }
    sites.push_back({id, addWeight(std::move(weight))});
  }
}

ProgramNarrower::ProgramNarrower(ModuleOp program)
    : program(program), delegates(xnn::readDelegates(program)) {
  Allowance allowance = getAllowance(program);
  for (const xnn::Delegate &delegate : delegates)
    findFilters(delegate, allowance);
  bool lacksBytes = !getExternalKeys(program).empty();
  for (const xnn::Delegate &delegate : delegates)
    if (delegate.graph)
      for (const xnn::Constant &constant : delegate.graph->constants)
        lacksBytes |= !constant.key.empty() && constant.bytes.empty();
  if (lacksBytes)
    obstacles.emplace_back(
        "some weights are in a data file; name it with --data");

  BufferTable buffers(program);
  for (auto method : program.getOps<func::FuncOp>()) {
    MethodEditor editor(method);
    for (ConstantOp constant : method.getOps<ConstantOp>())
      if (std::optional<WideWeight> table =
              asWideTable(constant, editor, buffers))
        weightOfTable[constant] = addWeight(std::move(*table));
  }
}

LogicalResult
ProgramNarrower::rewriteDelegates(ProgramCopy &copy,
                                  ArrayRef<const Narrowed *> chosen) const {
  for (const DataEntry &entry : getNamedData(program).entries)
    copy.keys.insert(entry.key);
  llvm::StringSet<> replaced;
  llvm::StringSet<> needed;
  DenseSet<Attribute> unread;
  for (auto [delegate, sites] : llvm::zip_equal(delegates, filters)) {
    if (!delegate.graph) {
      unread.insert(delegate.buffer);
      continue;
    }
    xnn::Graph graph = *delegate.graph;
    std::map<int64_t, xnn::StoredFilter> stored;
    for (FilterSite site : sites) {
      const Narrowed *form = chosen[site.weight];
      if (!form)
        continue;
      StringRef key = graph.constants[graph.find(site.id)->getData()].key;
      replaced.insert(key);
      stored[site.id] = copy.store(*form, !key.empty());
    }
    xnn::narrowFilters(copy.module->getContext(), graph, stored);
    if (!stored.empty() && failed(copy.replace(delegate, graph)))
      return failure();
    for (const xnn::Constant &constant : graph.constants)
      needed.insert(constant.key);
  }
  copy.commitDelegates();

  for (NamedDataOp named :
       llvm::make_early_inc_range(copy.module->getOps<NamedDataOp>())) {
    // A delegate that cannot be read may ask for the key too.
    auto mayNeedIt = [&](Attribute blob) {
      return llvm::toStringRef(copy.buffers.lookup(blob).getBytes())
          .contains(named.getKey());
    };
    if (replaced.contains(named.getKey()) && !needed.contains(named.getKey()) &&
        llvm::none_of(unread, mayNeedIt))
      named.erase();
  }
  return success();
}

void ProgramNarrower::rewriteTables(ProgramCopy &copy,
                                    ArrayRef<const Narrowed *> chosen) const {
  const int64_t scratchStart = getScratchStart(program);
  for (auto method : ModuleOp(program).getOps<func::FuncOp>()) {
    MethodEditor editor(
        cast<func::FuncOp>(copy.mapping.lookup(method.getOperation())));
    for (ConstantOp constant : method.getOps<ConstantOp>())
      if (auto found = weightOfTable.find(constant);
          found != weightOfTable.end() && chosen[found->second])
        narrowTable(cast<ConstantOp>(copy.mapping.lookup(found->first)),
                    *chosen[found->second], editor, copy.buffers, scratchStart);
    editor.dropUnusedOperators();
    editor.commit();
  }
}

OwningOpRef<ModuleOp>
ProgramNarrower::rewrite(ArrayRef<const Narrowed *> chosen) const {
  ProgramCopy copy(program);
  if (failed(rewriteDelegates(copy, chosen)))
    return nullptr;
  rewriteTables(copy, chosen);
  return std::move(copy.module);
}

Probe ProgramNarrower::probe() const {
  MLIRContext *context = program->getContext();
  ProgramCopy copy(program);
  func::FuncOp original = getMainMethod(program);
  auto method =
      cast<func::FuncOp>(copy.mapping.lookup(original.getOperation()));
  int64_t offset = getScratchStart(program);
  // A graph with more outputs suits only the one call that gets more too.
  DenseMap<int64_t, SmallVector<InstructionOp, 1>> calls;
  for (InstructionOp call : method.getOps<InstructionOp>())
    if (call.getKind() == "DelegateCall")
      calls[Fields(call.getFields()).getInt("delegate_index")].push_back(call);

  Probe result;
  MethodEditor editor(method);
  SmallVector<int32_t> outputs(editor.fields.getVector<int32_t>("outputs"));
  for (auto [delegate, sites] : llvm::zip_equal(delegates, filters)) {
    if (delegate.method != original || !delegate.graph ||
        calls[int64_t(delegate.index)].size() != 1)
      continue;
    InstructionOp call = calls[int64_t(delegate.index)].front();
    xnn::Graph graph = *delegate.graph;
    auto uses = graph.findUses();
    SmallVector<int32_t> args(getArgs(call));
    if (int64_t(args.size()) != graph.fields.getInt("num_externs"))
      continue;
    SmallVector<int64_t> copied;
    for (FilterSite site : sites) {
      int64_t input =
          graph.nodes[uses[site.id].front().node].fields.getInt("input1_id");
      RankedTensorType type = graph.find(input)->getType(context);
      const int64_t bytes = type ? getByteSize(type).value_or(0) : 0;
      if (weights[site.weight].grids.back().precision != Precision::Int4 ||
          bytes == 0 || uint64_t(bytes) > kMaxDecodedBytes)
        continue;
      copied.push_back(input);
      constexpr int64_t dynamicWithBound = 1;
      Fields tensor =
          editor
              .makeTensor(kFloatType,
                          llvm::to_vector_of<int32_t>(type.getShape()))
              .setInt(context, "shape_dynamism", dynamicWithBound);
      args.push_back(
          editor.addValue("Tensor", editor.allocate(tensor, offset, bytes)));
      offset += int64_t(llvm::alignTo(bytes, kWeightAlignment));
      outputs.push_back(args.back());
      result.sampleBytes += bytes;
      result.weights.push_back(site.weight);
    }
    xnn::addOutputs(context, graph, copied);
    call.setFieldsAttr(Fields(call.getFields())
                           .setVector<int32_t>(context, "args", args)
                           .getAttr(context));
    if (failed(copy.replace(delegate, graph)))
      return {};
  }
  editor.fields.setVector<int32_t>(context, "outputs", outputs);
  editor.commit();
  copy.commitDelegates();
  result.module = std::move(copy.module);
  return result;
}

std::unique_ptr<Narrower> crimp::createProgramNarrower(ModuleOp program) {
  return std::make_unique<ProgramNarrower>(program);
}
