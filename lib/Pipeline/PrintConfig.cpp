//===- PrintConfig.cpp - Write TVM's three files --------------------------===//

#include "crimp/Pipeline/Config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace crimp::pipeline;

static void printValue(raw_ostream &os, const json::Value &value) {
  os << formatv("{0:2}\n", value);
}

static json::Array convertOutputs(const Connections::Stage &stage) {
  json::Array outputs;
  for (const Connections::StageOutput &output : stage.outputs) {
    json::Array consumers;
    for (const Connections::StageInput &consumer : output.consumers)
      consumers.push_back(json::Object{{"mod_idx", consumer.stage},
                                       {"input_name", consumer.name}});
    if (output.pipelineOutput)
      consumers.push_back(
          json::Object{{"global_output_index", *output.pipelineOutput}});
    outputs.push_back(json::Object{{"output_idx", output.index},
                                   {"dependencies", std::move(consumers)}});
  }
  return outputs;
}

void crimp::pipeline::print(raw_ostream &os, const Connections &connections) {
  json::Array stages;
  for (const Connections::Stage &stage : connections.stages)
    stages.push_back(json::Object{
        {"mod_idx", stages.size()},
        {"dev", stage.device.str()},
        {"cpu_affinity",
         formatv("{0:$[,]}", iterator_range(stage.affinity)).str()},
        {"output", convertOutputs(stage)}});
  json::Array inputs;
  for (const Connections::Input &input : connections.inputs)
    inputs.push_back(
        json::Object{{"global_interface_name", input.name},
                     {"mod_idx", input.target.stage},
                     {"module_interface_name", input.target.name}});
  json::Array groups;
  for (const Connections::Group &group : connections.groups)
    groups.push_back(json::Object{{"global_param_name", group.name},
                                  {"mod_idx", group.stage}});
  printValue(os, json::Object{{"module_connection", std::move(stages)},
                              {"input_connection", std::move(inputs)},
                              {"param_connection", std::move(groups)}});
}

void crimp::pipeline::print(raw_ostream &os, ArrayRef<StageFiles> stages) {
  json::Array list;
  for (const StageFiles &stage : stages)
    list.push_back(
        json::Object{{"mod_idx", list.size()},
                     {"lib_name", stage.library},
                     {"json_name", ""},
                     {"params_name", stage.weights},
                     {"dev", stage.device.value_or(DeviceName()).str()}});
  printValue(os, std::move(list));
}

void crimp::pipeline::print(raw_ostream &os, const ConfigPaths &paths) {
  printValue(os, json::Object{{"load_config", paths.stageFiles},
                              {"pipeline_config", paths.connections}});
}
