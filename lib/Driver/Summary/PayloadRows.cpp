//===- PayloadRows.cpp - Keys and delegates in a report -------------------===//

#include "Summary/PayloadRows.h"

#include "Summary/Summarize.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Format/ExecuTorch/Internal/Xnnpack.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

/// A row for each constant, named by its key if it has one.
static std::vector<TensorRow> listDelegated(const xnn::Delegate &delegate,
                                            MLIRContext *context) {
  std::vector<TensorRow> rows;
  if (!delegate.graph)
    return rows;
  const xnn::Graph &graph = *delegate.graph;
  auto uses = graph.findUses();
  for (const auto &[id, tensor] : graph.tensors) {
    auto add = [&, id = id](int64_t index, std::string type) {
      TensorRow &row = rows.emplace_back();
      row.name = graph.constants[index].key;
      row.type = std::move(type);
      row.plainBytes = int64_t(graph.constants[index].bytes.size());
      row.backend = delegate.backend;
      if (!uses[id].empty())
        row.consumer = graph.nodes[uses[id].front().node].kind;
    };
    RankedTensorType type = tensor.getType(context);
    if (tensor.getData() != 0)
      add(tensor.getData(), type ? formatType(type) : "bytes");
    if (tensor.getScales() != 0)
      add(tensor.getScales(),
          std::to_string(tensor.quantization.getInt("num_scales")) +
              (tensor.quantization.has("group_size") ? "xbf16" : "xf32"));
  }
  return rows;
}

void crimp::addPayloadRows(ModuleOp module, std::vector<TensorRow> &rows) {
  BufferTable buffers(module);
  DenseSet<Operation *> counted;
  const int64_t subgraph = llvm::range_size(module.getOps<func::FuncOp>());
  const size_t first = rows.size();
  auto add = [&](TensorRow row, Attribute symbol) {
    row.subgraph = subgraph;
    row.index = int64_t(rows.size() - first);
    if (BufferOp buffer = buffers.lookup(symbol)) {
      row.plainBytes = int64_t(buffer.getSize());
      row.storedBytes = counted.insert(buffer).second ? row.plainBytes : 0;
    }
    if (getProgram(module))
      row.skipped =
          kSkippedForDelegate.str() +
          (row.skipped.empty()
               ? ", out of a decode's reach; equal copies are stored once"
               : ", and it cannot be read: " + row.skipped);
    rows.push_back(std::move(row));
  };

  std::vector<xnn::Delegate> delegates = xnn::readDelegates(module);
  llvm::MapVector<std::string, TensorRow, llvm::StringMap<unsigned>> keyed;
  std::vector<TensorRow> inBlobs;
  for (const xnn::Delegate &delegate : delegates) {
    for (TensorRow &row : listDelegated(delegate, module.getContext())) {
      if (row.name.empty())
        inBlobs.push_back(std::move(row));
      else
        keyed.insert({row.name, row});
    }
  }
  llvm::StringSet<> held;
  for (NamedDataOp key : module.getOps<NamedDataOp>()) {
    TensorRow row = keyed.lookup(key.getKey().str());
    row.name = key.getKey();
    held.insert(row.name);
    if (RankedTensorType type =
            key.getLayout()
                ? getTensorType(module.getContext(), key.getLayoutAttr())
                : nullptr)
      row.type = formatType(type);
    else if (row.type.empty())
      row.type = "bytes";
    add(std::move(row), key.getBufferAttr());
  }
  for (const xnn::Delegate &delegate : delegates) {
    TensorRow row;
    row.name = row.backend = delegate.backend;
    row.type = "bytes";
    if (delegate.backend == xnn::kBackend)
      row.skipped = delegate.obstacle;
    add(std::move(row), delegate.buffer);
  }
  // The bytes of these count in their blob, or are in a data file.
  for (TensorRow &row : inBlobs)
    add(std::move(row), nullptr);
  for (auto &[key, row] : keyed)
    if (!held.contains(key))
      add(std::move(row), nullptr);
}
