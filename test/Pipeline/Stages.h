//===- Stages.h - Stages and configurations for tests -----------*- C++ -*-===//

#ifndef CRIMP_TEST_PIPELINE_STAGES_H
#define CRIMP_TEST_PIPELINE_STAGES_H

#include "crimp/Pipeline/Pipeline.h"
#include "llvm/ADT/STLExtras.h"

#include "gmock/gmock.h"

#include <deque>
#include <functional>
#include <memory>

namespace crimp::test {

using Pipeline = std::unique_ptr<CrimpPipeline, void (*)(CrimpPipeline *)>;
using Numbers = std::vector<int64_t>;
constexpr int64_t kForever = CRIMP_PIPELINE_FOREVER;

inline CrimpPort scalar(const char *name) {
  return {name, nullptr, 8, 0, CrimpTypeInt, 64};
}

/// Its ports hold one int64 each. It fails by giving no results.
struct Stage {
  Stage(std::initializer_list<const char *> names, size_t outputCount,
        std::function<Numbers(const Numbers &)> compute)
      : outputs(outputCount, scalar("out")), compute(std::move(compute)) {
    for (const char *name : names)
      inputs.push_back(scalar(name));
  }

  static const char *run(void *context, const void *const *from,
                         void *const *to) {
    auto &stage = *static_cast<Stage *>(context);
    Numbers arguments;
    for (size_t i = 0; i < stage.inputs.size(); ++i)
      arguments.push_back(*stage.address(from[i]));
    Numbers results = stage.compute(arguments);
    for (size_t i = 0; i < results.size(); ++i)
      *stage.address(to[i]) = results[i];
    return results.empty() ? "it gave up" : nullptr;
  }

  std::vector<CrimpPort> inputs;
  std::vector<CrimpPort> outputs;
  std::function<Numbers(const Numbers &)> compute;
  std::function<int64_t *(const void *)> address = [](const void *memory) {
    return static_cast<int64_t *>(const_cast<void *>(memory));
  };
};

/// In `json`, single quotes stand for double ones.
inline Pipeline create(std::string json, std::vector<Stage> &stages,
                       CrimpPipelineOptions options = {}) {
  llvm::replace(json, '\'', '"');
  std::vector<CrimpStage> described;
  described.reserve(stages.size());
  for (Stage &stage : stages)
    described.push_back({stage.inputs.data(), stage.inputs.size(),
                         stage.outputs.data(), stage.outputs.size(), Stage::run,
                         &stage});
  return {crimpPipelineCreate(json.c_str(), described.data(), described.size(),
                              &options),
          crimpPipelineDestroy};
}

inline CrimpPipelineStatus set(const Pipeline &pipeline, const char *name,
                               int64_t value) {
  return crimpPipelineSetInput(pipeline.get(), name, &value, sizeof(value));
}

inline CrimpPipelineStatus submit(const Pipeline &pipeline, int64_t x,
                                  int64_t timeout = kForever) {
  EXPECT_EQ(set(pipeline, "x", x), CrimpPipelineOk);
  return crimpPipelineRun(pipeline.get(), timeout);
}

/// Empty after a failure.
inline Numbers collect(const Pipeline &pipeline) {
  Numbers results(crimpPipelineOutputCount(pipeline.get()));
  std::vector<void *> pointers;
  pointers.reserve(results.size());
  for (int64_t &result : results)
    pointers.push_back(&result);
  return crimpPipelineGetOutputs(pipeline.get(), pointers.data(), kForever) ==
                 CrimpPipelineOk
             ? results
             : Numbers();
}

/// x goes through two stages, each with one input, `a`.
inline const std::string kChain = R"({'module_connection': [
  {'mod_idx': 0, 'dev': '1,0', 'cpu_affinity': '', 'output': [
    {'output_idx': 0, 'dependencies': [{'mod_idx': 1, 'input_name': 'a'}]}]},
  {'mod_idx': 1, 'dev': '1,1', 'output': [
    {'output_idx': 0, 'dependencies': [{'global_output_index': 0}]}]}],
 'input_connection': [{'global_interface_name': 'x', 'mod_idx': 0, 'module_interface_name': 'a'}],
 'param_connection': []})";

inline std::vector<Stage> makeChain() {
  return {Stage({"a"}, 1, [](const Numbers &n) { return Numbers{n[0] + 1}; }),
          Stage({"a"}, 1, [](const Numbers &n) { return Numbers{n[0] * 2}; })};
}

inline std::string edit(std::string text, const std::string &from,
                        const std::string &to) {
  size_t place = text.find(from);
  EXPECT_NE(place, std::string::npos) << from;
  return place == std::string::npos ? text
                                    : text.replace(place, from.size(), to);
}

} // namespace crimp::test

#endif // CRIMP_TEST_PIPELINE_STAGES_H
