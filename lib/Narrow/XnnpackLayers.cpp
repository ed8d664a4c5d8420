//===- XnnpackLayers.cpp - Weighted layers in a delegate ------------------===//

#include "XnnpackLayers.h"

#include "crimp/Dialect/Crimp/IR/Tensors.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;
using namespace crimp::et::xnn;

constexpr llvm::StringLiteral kDense = "XNNFullyConnected";
constexpr llvm::StringLiteral kConvolution = "XNNConv2d";
/// The smallest group that XNNPACK takes.
constexpr int64_t kFilterGroup = 32;

/// The narrowest filter that XNNPACK has a kernel for in this layer.
static Precision getNarrowest(const Graph &graph, const Use &use,
                              RankedTensorType filter) {
  const Node &node = graph.nodes[use.node];
  auto isFp32 = [&](StringRef field) {
    const Tensor *tensor = graph.find(node.fields.getInt(field));
    return tensor && tensor->isFp32();
  };
  if (use.field != "filter_id" || !isFp32("input1_id") ||
      !isFp32("output_id") ||
      (node.fields.getInt("bias_id") != kNoId && !isFp32("bias_id")))
    return Precision::Fp32;
  // A flag may transpose the filter, and only activations can be converted.
  if (node.fields.getInt("flags") != 0 ||
      graph.find(node.fields.getInt("input1_id"))->getData() != 0)
    return Precision::Fp16;
  if (node.kind == kDense && filter.getRank() == 2)
    return filter.getDimSize(1) % kFilterGroup == 0 ? Precision::Int4
                                                    : Precision::Int8;
  return node.kind == kConvolution && node.fields.getInt("groups") == 1
             ? Precision::Int8
             : Precision::Fp16;
}

std::vector<std::pair<int64_t, WideWeight>>
xnn::findWideFilters(MLIRContext *context, const Graph &graph) {
  std::vector<std::pair<int64_t, WideWeight>> filters;
  for (const auto &[id, uses] : graph.findUses()) {
    const Tensor *tensor = graph.find(id);
    if (!tensor || !tensor->isFp32() || tensor->getData() == 0 ||
        tensor->fields.getInt("flags") != 0)
      continue;
    const Constant &constant = graph.constants[tensor->getData()];
    RankedTensorType type = tensor->getType(context);
    if (!type || type.getRank() < 2 || constant.bytes.empty() ||
        getByteSize(type) != int64_t(constant.bytes.size()))
      continue;
    Precision narrowest = Precision::Int4;
    for (const Use &use : uses)
      narrowest = std::min(narrowest, getNarrowest(graph, use, type));
    WideWeight weight{
        constant.key,
        graph.nodes[uses.front().node].kind,
        type,
        viewAsRows(constant.bytes, type),
        {{Precision::Fp16},
         {Precision::Int8},
         {Precision::Int4, kFilterGroup, /*hasBf16Scales=*/true}}};
    weight.grids.truncate(size_t(narrowest));
    if (!weight.grids.empty())
      filters.emplace_back(id, std::move(weight));
  }
  return filters;
}

static void storeFilter(MLIRContext *context, Graph &graph, Tensor &tensor,
                        const StoredFilter &filter) {
  auto add = [&](const Constant &constant) {
    graph.constants.push_back(constant);
    return int64_t(graph.constants.size() - 1);
  };
  const Grid &grid = filter.grid;
  tensor.fields.setInt(context, "constant_buffer_idx", add(filter.values))
      .setInt(context, "datatype",
              std::array{Fp32, Fp16, ChannelInt8,
                         BlockInt4}[size_t(grid.precision)]);
  if (grid.precision == Precision::Fp16)
    return;
  tensor.quantizationKind =
      grid.group ? "PerChannelGroupQuant" : "PerChannelQuant";
  tensor.quantization.setVector<float>(context, "scale", {})
      .setInt(context, "group_size", grid.group)
      .setInt(context, "scale_buffer_idx", add(filter.scales))
      .setInt(context, "num_scales",
              int64_t(filter.scales.bytes.size()) /
                  (grid.hasBf16Scales ? 2 : 4));
}

/// An activation of the same shape as `original`, with no place outside.
static Tensor makeSimilar(MLIRContext *context, const Tensor &original) {
  Tensor similar = original;
  similar.fields.erase("flags").setInt(context, "external_id", kNoId);
  return similar;
}

static Node makeUnary(MLIRContext *context, StringRef kind, int64_t input,
                      int64_t output) {
  return {kind.str(), Fields()
                          .setInt(context, "input_id", input)
                          .setInt(context, "output_id", output)};
}

void xnn::narrowFilters(MLIRContext *context, Graph &graph,
                        const std::map<int64_t, StoredFilter> &filters) {
  for (const auto &[id, filter] : filters)
    storeFilter(context, graph, graph.tensors.at(id), filter);

  // An integer filter loads with float inputs too, but gives wrong results.
  for (Node &node : std::exchange(graph.nodes, {})) {
    auto filter = filters.find(node.fields.getInt("filter_id"));
    if ((node.kind == kDense || node.kind == kConvolution) &&
        filter != filters.end() &&
        filter->second.grid.precision >= Precision::Int8) {
      int64_t input = node.fields.getInt("input1_id");
      Tensor converted = makeSimilar(context, *graph.find(input));
      converted.fields.setInt(context, "datatype", DynamicInt8);
      converted.quantizationKind = "PerTokenDynamicQuant";
      converted.quantization.setInt(context, "num_nonbatch_dims",
                                    node.kind == kDense ? 1 : 3);
      int64_t id = graph.add(context, std::move(converted));
      graph.nodes.push_back(makeUnary(context, "XNNConvert", input, id));
      node.fields.setInt(context, "input1_id", id);
    }
    graph.nodes.push_back(std::move(node));
  }
  graph.dropUnusedConstants();
}

void xnn::addOutputs(MLIRContext *context, Graph &graph,
                     ArrayRef<int64_t> ids) {
  constexpr int64_t externalOutput = 2;
  int64_t position = graph.fields.getInt("num_externs");
  SmallVector<int32_t> outputs(graph.fields.getVector<int32_t>("output_ids"));
  for (int64_t id : ids) {
    Tensor copy = makeSimilar(context, *graph.find(id));
    copy.fields.setInt(context, "external_id", position++)
        .setInt(context, "flags", externalOutput);
    int64_t output = graph.add(context, std::move(copy));
    graph.nodes.push_back(makeUnary(context, "XNNClamp", id, output));
    outputs.push_back(int32_t(output));
  }
  graph.fields.setVector<int32_t>(context, "output_ids", outputs)
      .setInt(context, "num_externs", position);
}
