//===- Graph.cpp - Connections, checked against the stages ----------------===//

#include "Graph.h"

#include "crimp/Host/LoadedLibrary.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace crimp::pipeline;

template <typename... Arguments>
static Error fault(const char *format, const Arguments &...arguments) {
  return createStringError(formatv(format, arguments...).str());
}

/// The position of the element called `name`, or an error that lists the rest.
template <typename Range>
static Expected<size_t> findNamed(const Range &range, StringRef name,
                                  const Twine &missing) {
  auto names = map_range(
      range, [](const auto &element) { return StringRef(element.name); });
  if (auto found = find(names, name); found != names.end())
    return found - names.begin();
  return fault("{0} \"{1}\"; it has {2}", missing, name,
               names.empty() ? "none" : join(names, ", "));
}

Expected<PortIndex> Graph::findInput(StringRef name) const {
  Expected<size_t> index = findNamed(inputs, name, "the pipeline has no input");
  if (!index)
    return index.takeError();
  return inputs[*index].target;
}

Expected<size_t> Graph::findGroup(StringRef name) const {
  Expected<size_t> index =
      findNamed(groups, name, "the pipeline has no parameter group");
  if (!index)
    return index.takeError();
  return groups[*index].stage;
}

Expected<PortIndex> Graph::findParameter(StringRef group,
                                         StringRef name) const {
  Expected<size_t> stage = findGroup(group);
  if (!stage)
    return stage.takeError();
  Expected<size_t> port =
      findNamed(stages[*stage].getInputs(), name,
                "the stage of \"" + group + "\" has no input");
  if (!port)
    return port.takeError();
  if (stages[*stage].sources[*port] != Source::Parameter)
    return fault(
        "the input \"{0}\" of stage {1} is connected, and so is no parameter",
        name, *stage);
  return PortIndex{*stage, *port};
}

static Expected<PortIndex> connect(Graph &graph,
                                   const Connections::StageInput &input,
                                   Graph::Source source) {
  Graph::Stage &stage = graph.stages[input.stage];
  Expected<size_t> port = findNamed(stage.getInputs(), input.name,
                                    input.place + ": stage " +
                                        Twine(input.stage) + " has no input");
  if (!port)
    return port.takeError();
  if (std::exchange(stage.sources[*port], source) != Graph::Source::Parameter)
    return fault("{0}: the input \"{1}\" of stage {2} has two sources",
                 input.place, input.name, input.stage);
  return PortIndex{input.stage, *port};
}

static Error linkOutput(Graph &graph, size_t index,
                        const Connections::StageOutput &output) {
  Graph::Stage &stage = graph.stages[index];
  if (output.index >= stage.code.outputCount)
    return fault("{0}.output_idx: the index {1} is out of range; stage {2} has "
                 "{3} outputs",
                 output.place, output.index, index, stage.code.outputCount);
  crimp::ArrayType given =
      crimp::getArrayType(stage.getOutputs()[output.index]);
  for (const Connections::StageInput &consumer : output.consumers) {
    Expected<PortIndex> input = connect(graph, consumer, Graph::Source::Stage);
    if (!input)
      return input.takeError();
    const CrimpPort &port = graph.getInput(*input);
    const CrimpPort &source = stage.getOutputs()[output.index];
    crimp::ArrayType wanted = crimp::getArrayType(port);
    if (port.typeCode != source.typeCode || port.typeBits != source.typeBits ||
        port.bytes != source.bytes || given.shape != wanted.shape)
      return fault("{0}: output {1} of stage {2} is {3}, but the input \"{4}\" "
                   "of stage {5} is {6}",
                   consumer.place, output.index, index, given.describe(),
                   consumer.name, consumer.stage, wanted.describe());
    stage.consumers[output.index].push_back(*input);
    stage.successors.insert(consumer.stage);
    graph.stages[consumer.stage].predecessors.insert(index);
  }
  return Error::success();
}

static Error numberOutputs(Graph &graph, const Connections &connections) {
  std::map<size_t, std::pair<PortIndex, StringRef>> numbered;
  for (auto [index, stage] : enumerate(connections.stages))
    for (const Connections::StageOutput &output : stage.outputs)
      if (output.pipelineOutput &&
          !numbered
               .try_emplace(*output.pipelineOutput,
                            PortIndex{index, output.index}, output.place)
               .second)
        return fault("{0}: the pipeline's output {1} has two sources",
                     output.place, *output.pipelineOutput);
  for (const auto &[number, source] : numbered) {
    if (number != graph.outputs.size())
      return fault("{0}: the pipeline has an output {1}, but no output {2}",
                   source.second, number, graph.outputs.size());
    graph.outputs.push_back(source.first);
  }
  return Error::success();
}

/// A cycle is what remains once every stage that can run has run.
static Error checkAcyclic(const Graph &graph) {
  std::vector<size_t> waiting;
  std::vector<size_t> ready;
  for (auto [index, stage] : enumerate(graph.stages))
    if (waiting.emplace_back(stage.predecessors.size()) == 0)
      ready.push_back(index);
  for (size_t i = 0; i < ready.size(); ++i)
    for (size_t successor : graph.stages[ready[i]].successors)
      if (--waiting[successor] == 0)
        ready.push_back(successor);
  if (ready.size() == graph.stages.size())
    return Error::success();

  auto isStuck = [&](size_t stage) { return waiting[stage] != 0; };
  SetVector<size_t> path;
  size_t stage = *find_if(seq<size_t>(waiting.size()), isStuck);
  while (path.insert(stage))
    stage = *find_if(graph.stages[stage].predecessors, isStuck);
  SmallVector<size_t> cycle = {stage};
  while (cycle.size() == 1 || cycle.back() != stage)
    cycle.push_back(path.pop_back_val());
  return fault("{0}: the stages form a cycle: {1:$[ -> ]}",
               graph.stages[stage].config.place, iterator_range(cycle));
}

static Error checkConnected(const Graph &graph) {
  DenseSet<size_t> withGroup(
      from_range,
      map_range(graph.groups, [](const auto &group) { return group.stage; }));
  for (auto [index, stage] : enumerate(graph.stages))
    for (auto [port, source] : zip_equal(stage.getInputs(), stage.sources))
      if (source == Graph::Source::Parameter && !withGroup.contains(index))
        return fault("{0}: the input \"{1}\" of stage {2} is unconnected, and "
                     "the stage has no parameter group",
                     stage.config.place, port.name, index);
  return Error::success();
}

Expected<Graph> Graph::link(const Connections &connections,
                            ArrayRef<CrimpStage> stages) {
  if (connections.stages.size() != stages.size())
    return fault(
        "{0}: module_connection: it describes {1} stages, but there are {2}",
        connections.place, connections.stages.size(), stages.size());
  Graph graph;
  graph.groups = connections.groups;
  for (auto [code, config] : zip_equal(stages, connections.stages))
    graph.stages.push_back(
        {code,
         config,
         std::vector(code.inputCount, Source::Parameter),
         std::vector<std::vector<PortIndex>>(code.outputCount),
         {},
         {}});

  for (auto [index, stage] : enumerate(connections.stages))
    for (const Connections::StageOutput &output : stage.outputs)
      if (Error error = linkOutput(graph, index, output))
        return error;
  if (Error error = checkAcyclic(graph))
    return error;
  for (const Connections::Input &input : connections.inputs) {
    Expected<PortIndex> target =
        connect(graph, input.target, Source::PipelineInput);
    if (!target)
      return target.takeError();
    graph.inputs.push_back({input.name, *target});
  }
  if (Error error = numberOutputs(graph, connections))
    return error;
  if (Error error = checkConnected(graph))
    return error;
  return graph;
}
