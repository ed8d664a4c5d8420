//===- ParseConfig.cpp - Read TVM's three files ---------------------------===//

#include "JsonNode.h"
#include "crimp/Host/Json.h"
#include "crimp/Pipeline/Config.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <set>

using namespace llvm;
using namespace crimp::pipeline;

template <typename Result>
static Expected<Result> parseFile(StringRef text, StringRef file,
                                  Result (*read)(const JsonNode &)) {
  Expected<json::Value> root = crimp::parseJson(text);
  if (!root)
    return createStringError(file +
                             ": not JSON: " + toString(root.takeError()));
  JsonNode::Document document{file, ""};
  Result result = read(JsonNode(document, &*root));
  if (!document.fault.empty())
    return createStringError(document.fault);
  return result;
}

static std::vector<unsigned> readNumbers(const JsonNode &node) {
  std::string text = node.getOptionalText();
  std::vector<unsigned> numbers;
  if (StringRef(text).trim().empty())
    return numbers;
  for (StringRef number : split(text, ','))
    if (number.trim().getAsInteger(10, numbers.emplace_back()) ||
        numbers.back() > INT32_MAX)
      node.fail("expected numbers between commas, found \"" + text + "\"");
  return numbers;
}

static std::optional<DeviceName> readDevice(const JsonNode &node) {
  std::vector<unsigned> numbers = readNumbers(node);
  if (numbers.size() == 2)
    return DeviceName{int32_t(numbers[0]), int32_t(numbers[1])};
  if (!numbers.empty())
    node.fail("expected a device's type and id, such as \"1,0\"");
  return std::nullopt;
}

/// Reads each element of `list` into the place that its `mod_idx` gives.
template <typename Stage>
static std::vector<Stage> readStages(const JsonNode &list,
                                     Stage (*read)(const JsonNode &, size_t)) {
  std::vector<JsonNode> nodes = list.getElements();
  if (nodes.empty())
    list.fail("there are no stages");
  std::vector<Stage> stages(nodes.size());
  for (const JsonNode &node : nodes) {
    Stage stage = read(node, nodes.size());
    stage.place = node.getPlace();
    size_t index = node["mod_idx"].getIndex(nodes.size());
    if (!stages[index].place.empty())
      node["mod_idx"].fail("stage " + Twine(index) + " is described twice");
    stages[index] = std::move(stage);
  }
  return stages;
}

static Connections::StageOutput readOutput(const JsonNode &node,
                                           size_t stageCount) {
  node.allowKeys({"output_idx", "dependencies"});
  Connections::StageOutput output{
      node["output_idx"].getIndex(), {}, {}, node.getPlace()};
  for (const JsonNode &consumer : node["dependencies"].getElements()) {
    if (JsonNode index = consumer["global_output_index"]; index.exists()) {
      consumer.allowKeys({"global_output_index"});
      if (output.pipelineOutput)
        index.fail("a stage's output can be only one of the pipeline's");
      output.pipelineOutput = index.getIndex();
      continue;
    }
    consumer.allowKeys({"mod_idx", "input_name", "global_output_index"});
    output.consumers.push_back({consumer["mod_idx"].getIndex(stageCount),
                                consumer["input_name"].getName(),
                                consumer.getPlace()});
  }
  if (output.consumers.empty() && !output.pipelineOutput)
    node["dependencies"].fail("nothing consumes this output");
  return output;
}

static Connections::Stage readStage(const JsonNode &node, size_t stageCount) {
  node.allowKeys({"mod_idx", "dev", "cpu_affinity", "output"});
  Connections::Stage stage{readDevice(node["dev"]).value_or(DeviceName()),
                           readNumbers(node["cpu_affinity"]),
                           {},
                           ""};
  std::set<size_t> indices;
  for (const JsonNode &output : node["output"].getElements())
    if (!indices
             .insert(stage.outputs.emplace_back(readOutput(output, stageCount))
                         .index)
             .second)
      output["output_idx"].fail("this output is described twice");
  if (stage.outputs.empty())
    node["output"].fail("the stage has no outputs");
  return stage;
}

static std::string readNewName(const JsonNode &node, StringSet<> &names) {
  std::string name = node.getName();
  if (!names.insert(name).second)
    node.fail("the name \"" + name + "\" is used twice");
  return name;
}

static Connections readConnections(const JsonNode &root) {
  root.allowKeys({"module_connection", "input_connection", "param_connection"});
  Connections result{readStages(root["module_connection"], readStage),
                     {},
                     {},
                     root.getPlace()};
  size_t stageCount = result.stages.size();
  auto getOptionalList = [&](StringRef key) {
    return root[key].exists() ? root[key].getElements()
                              : std::vector<JsonNode>();
  };

  StringSet<> inputNames;
  for (const JsonNode &node : getOptionalList("input_connection")) {
    node.allowKeys(
        {"global_interface_name", "mod_idx", "module_interface_name"});
    result.inputs.push_back(
        {readNewName(node["global_interface_name"], inputNames),
         {node["mod_idx"].getIndex(stageCount),
          node["module_interface_name"].getName(), node.getPlace()}});
  }
  StringSet<> groupNames;
  for (const JsonNode &node : getOptionalList("param_connection")) {
    node.allowKeys({"global_param_name", "mod_idx"});
    result.groups.push_back({readNewName(node["global_param_name"], groupNames),
                             node["mod_idx"].getIndex(stageCount)});
  }
  return result;
}

/// `json_name` is TVM's graph, which a library from crimp-compile holds itself.
static StageFiles readFiles(const JsonNode &node, size_t) {
  node.allowKeys({"mod_idx", "lib_name", "json_name", "params_name", "dev"});
  return {node["lib_name"].getName(), node["params_name"].getOptionalText(),
          readDevice(node["dev"]), ""};
}

Expected<Connections> crimp::pipeline::parseConnections(StringRef text,
                                                        StringRef file) {
  return parseFile(text, file, readConnections);
}

Expected<std::vector<StageFiles>>
crimp::pipeline::parseStageFiles(StringRef text, StringRef file) {
  return parseFile<std::vector<StageFiles>>(
      text, file,
      [](const JsonNode &root) { return readStages(root, readFiles); });
}

Expected<ConfigPaths> crimp::pipeline::parseConfigPaths(StringRef text,
                                                        StringRef file) {
  return parseFile<ConfigPaths>(text, file, [](const JsonNode &root) {
    root.allowKeys({"load_config", "pipeline_config"});
    return ConfigPaths{root["load_config"].getName(),
                       root["pipeline_config"].getName()};
  });
}
