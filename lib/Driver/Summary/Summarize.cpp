//===- Summarize.cpp - From a model to the reports' data ------------------===//

#include "Summary/Summarize.h"

#include "Kinds/ModelKind.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "llvm/ADT/MapVector.h"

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

std::vector<TensorRow> crimp::listTensors(ModuleOp module) {
  BufferTable buffers(module);
  DenseSet<Operation *> counted;
  std::vector<TensorRow> rows;
  DenseMap<Value, size_t> rowOfStream;
  for (auto [index, function] :
       llvm::enumerate(module.getOps<func::FuncOp>())) {
    auto subgraph = int64_t(index);
    function.walk([&](ConstantOp constant) {
      if (llvm::all_of(constant->getUsers(), llvm::IsaPred<DecodeOp>))
        return;
      BufferOp buffer = buffers.lookup(constant);
      TensorRow &row = rows.emplace_back(makeRow(constant, subgraph));
      row.plainBytes = int64_t(buffer.getBytes().size());
      row.storedBytes = counted.insert(buffer).second ? row.plainBytes : 0;
    });
    // Copies of a decoded tensor make one row, that of the lowest index. The
    // -1 of a copy without one counts as the highest.
    function.walk([&](DecodeOp decode) {
      for (OpResult result : decode.getResults()) {
        TensorRow row = makeRow(result, subgraph);
        auto [place, isNew] = rowOfStream.try_emplace(
            decode.getTensor(result.getResultNumber()).stream, rows.size());
        if (isNew)
          rows.push_back(row);
        else if (uint64_t(row.index) < uint64_t(rows[place->second].index))
          rows[place->second] = row;
      }
    });
  }
  addDecodesToRows(module, [&](Value stream) -> TensorRow & {
    return rows[rowOfStream.lookup(stream)];
  });
  llvm::sort(rows, [](const TensorRow &a, const TensorRow &b) {
    return std::tie(a.subgraph, a.index) < std::tie(b.subgraph, b.index);
  });
  return rows;
}

ModelSummary crimp::summarize(const Model &model, const Setting &setting) {
  ModelSummary summary;
  summary.path = model.getPath();
  summary.format = model.getFormat().name;
  summary.fileBytes = model.size();
  model.getKind().summarize(model, setting, summary);
  return summary;
}
