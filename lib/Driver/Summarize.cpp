//===- Summarize.cpp - From a model to the reports' data ------------------===//

#include "Summarize.h"

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/TFLite/IR/Runtimes.h"
#include "crimp/Dialect/TFLite/IR/TflmModel.h"
#include "llvm/ADT/MapVector.h"

#include <set>

using namespace mlir;
using namespace crimp;

std::string crimp::getLabel(Value tensor) {
  RecordAttr record = getRecord(tensor);
  if (record.getName() && !record.getName().empty())
    return record.getName().str();
  return "tensor " + std::to_string(record.getIndex().value_or(-1));
}

std::string crimp::formatType(RankedTensorType type) {
  std::string text;
  llvm::raw_string_ostream os(text);
  for (int64_t size : type.getShape())
    os << (ShapedType::isDynamic(size) ? "?" : std::to_string(size)) << "x";
  os << type.getElementType();
  return text;
}

TensorRow crimp::makeRow(Value tensor, int64_t subgraph) {
  TensorRow row;
  row.subgraph = subgraph;
  row.index = getRecord(tensor).getIndex().value_or(-1);
  if (StringAttr name = getTensorName(tensor))
    row.name = name.str();
  row.type = formatType(cast<RankedTensorType>(tensor.getType()));
  row.plainBytes = getByteSize(tensor.getType()).value_or(0);
  return row;
}

int64_t crimp::addDecodesToRows(ModuleOp module,
                                function_ref<TensorRow &(Value)> rowOf) {
  BufferTable buffers(module);
  DenseSet<Operation *> countedStreams;
  llvm::MapVector<Operation *, TensorRow *> soleUserOfTable;
  auto bufferOf = [&](Value value) {
    return buffers.lookup(value.getDefiningOp<ConstantOp>());
  };
  module.walk([&](DecodeOp decode) {
    for (unsigned result = 0; result < decode.getNumResults(); ++result) {
      DecodedTensor tensor = decode.getTensor(result);
      TensorRow &row = rowOf(tensor.stream);
      auto codec = llvm::expectedToOptional(buffers.getCodec(tensor));
      row.codec = codec ? stringifyCodec(*codec) : "unknown";
      if (countedStreams.insert(bufferOf(tensor.stream)).second)
        row.storedBytes += int64_t(bufferOf(tensor.stream).getBytes().size());
      TensorRow *&user =
          soleUserOfTable.try_emplace(bufferOf(tensor.ancillary), &row)
              .first->second;
      if (user != &row)
        user = nullptr;
    }
  });

  int64_t sharedBytes = 0;
  for (auto [table, row] : soleUserOfTable)
    (row ? row->storedBytes : sharedBytes) +=
        int64_t(cast<BufferOp>(table).getBytes().size());
  return sharedBytes;
}

static std::vector<TensorRow> listTensors(ModuleOp module) {
  BufferTable buffers(module);
  DenseSet<Operation *> counted;
  std::vector<TensorRow> rows;
  DenseMap<Value, size_t> rowOfStream;
  for (auto [index, function] :
       llvm::enumerate(module.getOps<func::FuncOp>())) {
    auto subgraph = int64_t(index);
    for (ConstantOp constant : function.getOps<ConstantOp>()) {
      if (llvm::all_of(constant->getUsers(), llvm::IsaPred<DecodeOp>))
        continue;
      BufferOp buffer = buffers.lookup(constant);
      TensorRow &row = rows.emplace_back(makeRow(constant, subgraph));
      row.plainBytes = int64_t(buffer.getBytes().size());
      row.storedBytes = counted.insert(buffer).second ? row.plainBytes : 0;
    }
    // Copies of a decoded tensor make one row, that of the lowest index.
    for (DecodeOp decode : function.getOps<DecodeOp>()) {
      for (OpResult result : decode.getResults()) {
        TensorRow row = makeRow(result, subgraph);
        auto [place, isNew] = rowOfStream.try_emplace(
            decode.getTensor(result.getResultNumber()).stream, rows.size());
        if (isNew)
          rows.push_back(row);
        else if (row.index < rows[place->second].index)
          rows[place->second] = row;
      }
    }
  }
  addDecodesToRows(module, [&](Value stream) -> TensorRow & {
    return rows[rowOfStream.lookup(stream)];
  });
  llvm::sort(rows, [](const TensorRow &a, const TensorRow &b) {
    return std::tie(a.subgraph, a.index) < std::tie(b.subgraph, b.index);
  });
  return rows;
}

static StringRef getCode(Operation *op) {
  if (auto operatorOp = dyn_cast_if_present<tfl::OperatorOp>(op))
    return operatorOp.getCode();
  return isa_and_present<DecodeOp>(op) ? StringRef(tfl::kDecodeCode) : "";
}

static ArenaSummary summarizeArena(ModuleOp module,
                                   const tfl::ArenaLayout &layout) {
  ArenaSummary arena;
  arena.total = layout.use.getTotal();
  arena.permanent = layout.use.permanent;
  arena.required = layout.use.getRequired();
  for (Operation *op : layout.steps)
    arena.steps.push_back(getCode(op).str());
  for (const tfl::ArenaBuffer &buffer : layout.buffers) {
    ArenaBlock block{ArenaBlock::Kind::Scratch,
                     "scratch",
                     buffer.offset,
                     buffer.bytes,
                     std::max<int64_t>(buffer.first, 0),
                     std::max<int64_t>(buffer.last, 0)};
    if (buffer.tensor) {
      block.kind = buffer.tensor.getDefiningOp<DecodeOp>()
                       ? ArenaBlock::Kind::Decoded
                       : ArenaBlock::Kind::Activation;
      block.label = getLabel(buffer.tensor);
    }
    arena.blocks.push_back(block);
  }

  std::set<StringRef> unknown;
  module.walk([&](tfl::OperatorOp op) {
    const tfl::TflmKernel *kernel = tfl::findTflmKernel(op.getCode());
    if (!kernel || kernel->permanentBytes < 0)
      unknown.insert(op.getCode());
  });
  arena.unknownKernels.assign(unknown.begin(), unknown.end());
  module.walk([&](DecodeOp decode) {
    uint64_t bytes = 0;
    for (Type type : decode.getResultTypes())
      bytes += llvm::alignTo(getByteSize(type).value_or(0), 16);
    arena.alternateMemory = std::max(arena.alternateMemory, int64_t(bytes));
  });
  return arena;
}

static std::vector<std::string> listRegistrations(ModuleOp module) {
  std::set<std::string> calls;
  module.walk([&](Operation *op) {
    if (!isa<tfl::OperatorOp, DecodeOp>(op))
      return;
    if (const tfl::TflmKernel *kernel = tfl::findTflmKernel(getCode(op)))
      calls.insert((kernel->method + "()").str());
    else if (cast<tfl::OperatorOp>(op).getCustom())
      calls.insert(("AddCustom(\"" + getCode(op) + "\", ...)").str());
  });
  return {calls.begin(), calls.end()};
}

ModelSummary crimp::summarize(const Model &model, bool forTflm) {
  ModuleOp module = model.getModule();
  ModelSummary summary;
  summary.path = model.getPath();
  summary.format = model.getFormat().name;
  summary.fileBytes = model.size();
  summary.parts = attributeBytes(model);
  if (model.getFormat().kind != Format::TFLite) {
    summarizeExecuTorch(model, summary);
    return summary;
  }
  summary.tensors = listTensors(module);
  bool hasCustomOperators = module
                                .walk([](tfl::OperatorOp op) {
                                  return op.getCustom()
                                             ? WalkResult::interrupt()
                                             : WalkResult::advance();
                                })
                                .wasInterrupted();
  std::string proviso =
      hasCustomOperators ? ", given its custom operators" : "";

  for (auto [target, title] :
       {std::pair("tflm", "TensorFlow Lite Micro, CMSIS-NN kernels"),
        std::pair("tflm-reference", "TensorFlow Lite Micro, reference kernels"),
        std::pair("litert", "LiteRT")}) {
    TargetAttr preset = TargetAttr::getPreset(module.getContext(), target);
    std::optional<std::string> obstacle = tfl::whyNotLoadable(module, preset);
    forTflm |= !obstacle && tfl::isTflm(preset);
    summary.runtimes.push_back(
        {target, obstacle ? title : title + proviso, obstacle.value_or("")});
  }
  if (forTflm) {
    tfl::TflmModel runtime(module);
    summary.arena = summarizeArena(module, runtime.getLayout());
    summary.slowdown = runtime.getSlowdown();
    summary.registrations = listRegistrations(module);
  }
  return summary;
}
