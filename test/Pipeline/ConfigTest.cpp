//===- ConfigTest.cpp - What is refused before anything runs --------------===//

#include "crimp/Pipeline/Config.h"
#include "Stages.h"

using namespace crimp::test;
using testing::HasSubstr;

static std::string getFault(const std::string &json,
                            std::vector<Stage> stages = makeChain()) {
  return create(json, stages) ? "" : crimpPipelineLastError();
}

TEST(Config, NamesThePlaceOfEachFault) {
  struct Case {
    const char *from, *to, *message;
  };
  const char *toStage = "{'mod_idx': 1, 'input_name': 'a'}";
  const char *toCaller = "{'global_output_index': 0}";
  for (Case fault : std::initializer_list<Case>{
           {"'param_connection'", "'params'",
            "pipeline_config: unknown key \"params\""},
           {"'cpu_affinity'", "'cpu'",
            "module_connection[0]: unknown key \"cpu\""},
           {"'input_name'", "'name'",
            "module_connection[0].output[0].dependencies[0]: unknown key "
            "\"name\""},
           {"'mod_idx': 0, 'dev'", "'dev'",
            "module_connection[0].mod_idx: missing; expected an index"},
           {"'mod_idx': 0", "'mod_idx': -1",
            "module_connection[0].mod_idx: expected an index from 0"},
           {"'mod_idx': 1, 'dev'", "'mod_idx': 0, 'dev'",
            "module_connection[1].mod_idx: stage 0 is described twice"},
           {"'mod_idx': 1", "'mod_idx': 2",
            "dependencies[0].mod_idx: the index 2 is out of range"},
           {"'output_idx': 0", "'output_idx': 1",
            "output[0].output_idx: the index 1 is out of range"},
           {"'input_name': 'a'", "'input_name': ''",
            "dependencies[0].input_name: expected a name"},
           {"'input_name': 'a'", "'input_name': 'b'",
            "dependencies[0]: stage 1 has no input \"b\"; it has a"},
           {"'x'", "''",
            "input_connection[0].global_interface_name: expected a name"},
           {"'param_connection': []",
            "'param_connection': [{'global_param_name': '', 'mod_idx': 0}]",
            "param_connection[0].global_param_name: expected a name"},
           {"{'output_idx': 0, 'dependencies': [{'global_output_index': 0}]}",
            "", "module_connection[1].output: the stage has no outputs"},
           {toCaller, "",
            "module_connection[1].output[0].dependencies: nothing consumes"},
           {toCaller, "{'global_output_index': 1}",
            "has an output 1, but no output 0"},
           {toCaller, "{'global_output_index': 0}, {'global_output_index': 1}",
            "can be only one of the pipeline's"},
           {toStage, toCaller,
            "module_connection[1].output[0]: the pipeline's output 0 has two "
            "sources"},
           {toStage, "{'global_output_index': 1}",
            "module_connection[1]: the input \"a\" of stage 1 is unconnected"},
           {toCaller, "{'mod_idx': 0, 'input_name': 'a'}",
            "module_connection[0]: the stages form a cycle: 0 -> 1 -> 0"},
           {"'mod_idx': 0, 'module", "'mod_idx': 1, 'module",
            "input_connection[0]: the input \"a\" of stage 1 has two sources"},
           {"'1,0'", "'cpu'", "module_connection[0].dev: expected numbers"},
           {"'1,0'", "'2,0'",
            "module_connection[0].dev: there is no device 2,0"},
           {"'1,1'", "1,1", "pipeline_config: not JSON: [4:"}})
    EXPECT_THAT(getFault(edit(kChain, fault.from, fault.to)),
                HasSubstr(fault.message));
  EXPECT_THAT(getFault("{'module_connection': []}"),
              HasSubstr("there are no stages"));
  EXPECT_THAT(getFault(std::string(100000, '[')), HasSubstr("nests deeper"));
  EXPECT_THAT(getFault(kChain, {makeChain()[0]}),
              HasSubstr("it describes 2 stages, but there are 1"));
}

TEST(Config, ComparesShapesAndTypesRatherThanSizes) {
  const size_t one = 1;
  std::vector<Stage> stages = makeChain();
  stages[1].inputs[0].typeCode = CrimpTypeFloat;
  EXPECT_THAT(
      getFault(kChain, stages),
      HasSubstr(
          "dependencies[0]: output 0 of stage 0 is int64[], but the input "
          "\"a\" of stage 1 is float64[]"));
  stages[1].inputs[0] = {"a", &one, 8, 1, CrimpTypeInt, 64};
  EXPECT_THAT(getFault(kChain, stages), HasSubstr("is int64[1]"));
}

TEST(Config, TakesAByteOrderMarkAndCrLf) {
  EXPECT_EQ(getFault("\xEF\xBB\xBF" + edit(kChain, "\n", "\r\n")), "");
}

TEST(Config, TakesAnIndexInQuotes) {
  EXPECT_EQ(getFault(edit(kChain, "'mod_idx': 1", "'mod_idx': '1'")), "");
  EXPECT_THAT(getFault(edit(kChain, "'mod_idx': 1", "'mod_idx': '1st'")),
              HasSubstr("expected an index"));
}

TEST(Config, NamesWhatTypingOrPastingSpoilt) {
  for (auto [text, cause] :
       std::initializer_list<std::pair<const char *, const char *>>{
           {"```json\n{}\n```", "line 1 has a Markdown fence"},
           {"{\n\u00A0\"a\": 1}", "line 2 has a no-break space (U+00A0)"},
           {"{\u201Ca\u201D: 1}", "line 1 has a curly quote"},
           {"{'a': 1}", "line 1 has a single quote"},
           {"{\"a\": 1,\n}", "line 1 has a comma after the last item"},
           {"{\"\u00A0',}\": 1}", "unknown key"}})
    EXPECT_THAT(
        toString(crimp::pipeline::parseConfigPaths(text, "config").takeError()),
        HasSubstr(cause));
}

TEST(TvmDefect5, TheDeviceOfLoadConfigKeepsItsId) {
  auto stages = llvm::cantFail(crimp::pipeline::parseStageFiles(
      R"([{"mod_idx": 0, "lib_name": "a.so", "json_name": "json0", "params_name": "", "dev": "2,3"}])",
      "load_config"));
  EXPECT_EQ(stages[0].device->type, 2);
  EXPECT_EQ(stages[0].device->id, 3);
}
