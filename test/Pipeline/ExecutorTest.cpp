//===- ExecutorTest.cpp - Requests through a pipeline ---------------------===//
//
// Those named for TVM show that its executor's defects are not ours.
//
//===----------------------------------------------------------------------===//

#include "Stages.h"

#include <atomic>
#include <future>
#include <random>
#include <set>
#include <thread>

using namespace crimp::test;
using testing::ElementsAre;
using testing::HasSubstr;

/// `mask` is the first of the pipeline's inputs, but the second of its stage.
static const std::string fanOut = R"({'module_connection': [
  {'mod_idx': 0, 'output': [{'output_idx': 0, 'dependencies': [
    {'mod_idx': 1, 'input_name': 'features'}, {'mod_idx': 2, 'input_name': 'skip'}]}]},
  {'mod_idx': 1, 'output': [{'output_idx': 0, 'dependencies': [
    {'mod_idx': 2, 'input_name': 'hidden'}, {'global_output_index': 1}]}]},
  {'mod_idx': 2, 'output': [{'output_idx': 0, 'dependencies': [{'global_output_index': 0}]}]}],
 'input_connection': [
  {'global_interface_name': 'mask', 'mod_idx': 1, 'module_interface_name': 'mask'},
  {'global_interface_name': 'x', 'mod_idx': 0, 'module_interface_name': 'pixels'}],
 'param_connection': [{'global_param_name': 'head', 'mod_idx': 2}]})";

static std::vector<Stage> makeFanOut() {
  return {Stage({"pixels"}, 1,
                [](const Numbers &n) { return Numbers{(3 * n[0]) + 1}; }),
          Stage({"features", "mask"}, 1,
                [](const Numbers &n) { return Numbers{n[0] ^ n[1]}; }),
          Stage({"skip", "gain", "hidden"}, 1, [](const Numbers &n) {
            return Numbers{n[0] - (n[1] * n[2])};
          })};
}

static CrimpPipelineStatus setGain(const Pipeline &pipeline, int64_t gain,
                                   const char *group = "head",
                                   const char *name = "gain") {
  CrimpParameter parameter{name, &gain, sizeof(gain)};
  return crimpPipelineSetParameters(pipeline.get(), group, &parameter, 1);
}

TEST(Executor, EqualsTheStagesInSequence) {
  std::vector<Stage> stages = makeFanOut();
  CrimpPipelineOptions options{};
  options.maxPending = 32;
  Pipeline pipeline = create(fanOut, stages, options);
  ASSERT_TRUE(pipeline) << crimpPipelineLastError();

  constexpr size_t count = 10000;
  std::mt19937 random(1);
  std::vector<Numbers> requests;
  requests.reserve(count);
  for (size_t i = 0; i < count; ++i)
    requests.push_back({int64_t(random()), int64_t(random()), int64_t(i / 7)});
  std::thread producer([&] {
    for (size_t i = 0; i < count; ++i) {
      // The parameter changes while earlier requests are in flight.
      if (i % 7 == 0)
        setGain(pipeline, requests[i][2]);
      set(pipeline, "mask", requests[i][1]);
      submit(pipeline, requests[i][0]);
    }
  });
  size_t wrong = 0;
  for (const Numbers &request : requests) {
    int64_t features = stages[0].compute({request[0]})[0];
    int64_t hidden = stages[1].compute({features, request[1]})[0];
    wrong +=
        collect(pipeline) !=
        Numbers{stages[2].compute({features, request[2], hidden})[0], hidden};
  }
  producer.join();
  EXPECT_EQ(wrong, 0U);
  EXPECT_EQ(crimpPipelineCompletedCount(pipeline.get()), count);
  EXPECT_EQ(crimpPipelinePendingCount(pipeline.get()), 0U);
}

TEST(Executor, LooksUpNamesAndRefusesUnknownOnes) {
  std::vector<Stage> stages = makeFanOut();
  Pipeline pipeline = create(fanOut, stages);
  size_t stage = 0;
  const CrimpPort *port = nullptr;
  EXPECT_EQ(crimpPipelineFindInput(pipeline.get(), "mask", &stage, &port),
            CrimpPipelineOk);
  EXPECT_EQ(stage, 1U);
  EXPECT_EQ(port, &stages[1].inputs[1]);
  EXPECT_EQ(crimpPipelineFindGroup(pipeline.get(), "head", &stage),
            CrimpPipelineOk);
  EXPECT_EQ(stage, 2U);
  int32_t type = 0;
  int32_t id = -1;
  EXPECT_EQ(crimpPipelineStageDevice(pipeline.get(), 2, &type, &id),
            CrimpPipelineOk);
  EXPECT_EQ(std::pair(type, id), std::pair(1, 0));
  EXPECT_NE(crimpPipelineStageDevice(pipeline.get(), 3, &type, &id),
            CrimpPipelineOk);

  auto explain = [](CrimpPipelineStatus status) {
    return std::string(status == CrimpPipelineError ? crimpPipelineLastError()
                                                    : "");
  };
  EXPECT_THAT(explain(set(pipeline, "y", 1)),
              HasSubstr("no input \"y\"; it has mask, x"));
  EXPECT_THAT(explain(setGain(pipeline, 1, "tail")),
              HasSubstr("no parameter group \"tail\""));
  EXPECT_THAT(explain(setGain(pipeline, 1, "head", "loss")),
              HasSubstr("no input \"loss\""));
  EXPECT_THAT(explain(setGain(pipeline, 1, "head", "skip")),
              HasSubstr("is connected"));
  EXPECT_THAT(explain(crimpPipelineSetInput(pipeline.get(), "x", &stage, 4)),
              HasSubstr("has 8 bytes, not 4"));
  EXPECT_THAT(explain(submit(pipeline, 5)),
              HasSubstr("the input \"mask\" has not been set"));
  set(pipeline, "mask", 9);
  EXPECT_THAT(explain(submit(pipeline, 5)),
              HasSubstr("the parameter \"gain\" of stage 2 has not been set"));
  int64_t value = 0;
  EXPECT_EQ(crimpPipelineGetInput(pipeline.get(), "mask", &value, 8),
            CrimpPipelineOk);
  EXPECT_EQ(value, 9);
}

TEST(Executor, ReturnsAStagesErrorInItsPlace) {
  std::vector<Stage> stages = makeChain();
  stages[0].compute = [](const Numbers &n) {
    return n[0] == 2 ? Numbers() : n;
  };
  Pipeline pipeline = create(kChain, stages);
  for (int64_t x : {1, 2, 3})
    submit(pipeline, x);
  EXPECT_THAT(collect(pipeline), ElementsAre(2));
  EXPECT_EQ(crimpPipelineGetOutputs(pipeline.get(), nullptr, kForever),
            CrimpPipelineStageFailed);
  EXPECT_STREQ(crimpPipelineLastError(), "stage 0 failed: it gave up");
  EXPECT_THAT(collect(pipeline), ElementsAre(6));
  EXPECT_EQ(crimpPipelineGetOutputs(pipeline.get(), nullptr, 0),
            CrimpPipelineTimedOut);
}

TEST(Executor, BoundsHowFarAStageRunsAhead) {
  std::vector<Stage> stages = makeChain();
  std::atomic<int64_t> consumed = 0;
  int64_t furthest = 0;
  stages[0].compute = [&](const Numbers &n) {
    furthest = std::max(furthest, n[0] - consumed);
    return n;
  };
  stages[1].compute = [&](const Numbers &n) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    ++consumed;
    return n;
  };
  CrimpPipelineOptions options{};
  options.queueDepth = 2;
  Pipeline pipeline = create(kChain, stages, options);
  for (int64_t x = 1; x <= 50; ++x)
    submit(pipeline, x);
  for (int64_t x = 1; x <= 50; ++x)
    EXPECT_THAT(collect(pipeline), ElementsAre(x));
  EXPECT_LE(furthest, 2);
}

TEST(Executor, ClosingWakesWhoeverWaits) {
  std::vector<Stage> stages = makeChain();
  Pipeline pipeline = create(kChain, stages);
  auto waiter = std::async([&] {
    return crimpPipelineGetOutputs(pipeline.get(), nullptr, kForever);
  });
  crimpPipelineClose(pipeline.get());
  EXPECT_EQ(waiter.get(), CrimpPipelineClosed);
  EXPECT_EQ(submit(pipeline, 1), CrimpPipelineClosed);
}

TEST(Executor, PinsTheStageAndNotTheCaller) {
  auto countCpus = [] {
    cpu_set_t set;
    sched_getaffinity(0, sizeof(set), &set);
    return int64_t{CPU_COUNT(&set)};
  };
  int64_t before = countCpus();
  std::vector<Stage> stages = makeChain();
  stages[0].compute = [&](const Numbers &) { return Numbers{countCpus()}; };
  std::string json =
      edit(kChain, "'cpu_affinity': ''",
           "'cpu_affinity': '" + std::to_string(sched_getcpu()) + "'");
  std::string warning;
  CrimpPipelineOptions options{};
  options.warn = [](void *text, const char *message) {
    *static_cast<std::string *>(text) += message;
  };
  options.warnContext = &warning;
  Pipeline pipeline = create(
      edit(json, "'dev': '1,1'", "'cpu_affinity': '99999'"), stages, options);
  submit(pipeline, 0);
  EXPECT_THAT(collect(pipeline), ElementsAre(2));
  EXPECT_EQ(countCpus(), before);
  EXPECT_THAT(
      warning,
      testing::StartsWith(
          "pipeline_config: module_connection[1].cpu_affinity: none of"));
}

TEST(TvmDefect1, AnInputReachesALaterStageWhateverItsPosition) {
  std::vector<Stage> stages = makeFanOut();
  Pipeline pipeline = create(fanOut, stages);
  setGain(pipeline, 1);
  set(pipeline, "mask", 6);
  submit(pipeline, 1);
  EXPECT_THAT(collect(pipeline), ElementsAre(2, 4 ^ 6));
}

TEST(TvmDefect2, AnOutputFeedsTwoInputsOfOneStage) {
  std::vector<Stage> stages = makeChain();
  stages[1] = Stage({"a", "b"}, 1,
                    [](const Numbers &n) { return Numbers{n[0] * n[1]}; });
  Pipeline pipeline =
      create(edit(kChain, "'input_name': 'a'}",
                  "'input_name': 'a'}, {'mod_idx': 1, 'input_name': 'b'}"),
             stages);
  submit(pipeline, 6);
  EXPECT_THAT(collect(pipeline), ElementsAre(49));
}

TEST(TvmDefect3, InputsAreCountedRatherThanTheirStages) {
  std::vector<Stage> stages = makeChain();
  stages[0].inputs.push_back(scalar("b"));
  Pipeline pipeline =
      create(edit(kChain, "'input_connection': [",
                  "'input_connection': [{'global_interface_name': 'y', "
                  "'mod_idx': 0, 'module_interface_name': 'b'}, "),
             stages);
  EXPECT_EQ(crimpPipelineInputCount(pipeline.get()), 2U);
}

TEST(TvmDefect4, AFullQueueBlocksAndDropsNothing) {
  std::vector<Stage> stages = makeFanOut();
  CrimpPipelineOptions options{};
  options.maxPending = 2;
  Pipeline pipeline = create(fanOut, stages, options);
  setGain(pipeline, 0);
  auto submitMask = [&](int64_t mask, int64_t timeout) {
    set(pipeline, "mask", mask);
    return submit(pipeline, 0, timeout);
  };
  EXPECT_EQ(submitMask(10, 0), CrimpPipelineOk);
  EXPECT_EQ(submitMask(20, 0), CrimpPipelineOk);
  EXPECT_EQ(submitMask(30, 1), CrimpPipelineTimedOut);
  auto blocked = std::async([&] { return submitMask(30, kForever); });
  for (int64_t mask : {10, 20, 30})
    EXPECT_THAT(collect(pipeline), ElementsAre(1, mask ^ 1));
  EXPECT_EQ(blocked.get(), CrimpPipelineOk);
}

TEST(TvmDefect6, AStageWithoutInputsRunsOnceARequestAndMayFeedStageZero) {
  int64_t runs = 0;
  std::vector<Stage> stages = {
      Stage({"a", "tick"}, 1,
            [](const Numbers &n) { return Numbers{n[0] + n[1]}; }),
      Stage({}, 1, [&](const Numbers &) { return Numbers{++runs}; })};
  Pipeline pipeline = create(R"({'module_connection': [
    {'mod_idx': 0, 'output': [{'output_idx': 0, 'dependencies': [{'global_output_index': 0}]}]},
    {'mod_idx': 1, 'output': [{'output_idx': 0, 'dependencies': [{'mod_idx': 0, 'input_name': 'tick'}]}]}],
   'input_connection': [{'global_interface_name': 'x', 'mod_idx': 0, 'module_interface_name': 'a'}]})",
                             stages);
  for (int64_t i = 1; i <= 3; ++i) {
    submit(pipeline, 100);
    EXPECT_THAT(collect(pipeline), ElementsAre(100 + i));
  }
  pipeline.reset();
  EXPECT_EQ(runs, 3);
}

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

namespace {
/// Its pointers are handles that nobody can dereference, and that mean nothing
/// to another device.
class OpaqueDevice {
public:
  OpaqueDevice(int32_t type, int32_t id)
      : type(type), id(id), next(8 + (1024 * id)) {}

  /// Ends the process if the memory is not this device's, or has been freed.
  int64_t *address(const void *handle) {
    std::lock_guard lock(mutex);
    return &cells.at(handle);
  }

  CrimpDevice getCalls() {
    return {type,
            id,
            [](void *self, size_t) { return get(self).allocate(); },
            [](void *self, void *handle) { get(self).release(handle); },
            [](void *self, void *handle, const void *host, size_t) {
              *get(self).address(handle) = *static_cast<const int64_t *>(host);
              get(self).uploadedFrom.insert(host);
              return int(get(self).isBroken);
            },
            [](void *self, void *host, const void *handle, size_t) {
              *static_cast<int64_t *>(host) = *get(self).address(handle);
              return 0;
            },
            this};
  }

  std::map<const void *, int64_t> cells;
  std::set<const void *> uploadedFrom;
  bool isBroken = false;

private:
  static OpaqueDevice &get(void *self) {
    return *static_cast<OpaqueDevice *>(self);
  }
  void *allocate() {
    std::lock_guard lock(mutex);
    void *handle =
        reinterpret_cast<void *>(next++); // NOLINT(performance-no-int-to-ptr)
    cells[handle] = 0;
    return handle;
  }
  void release(void *handle) {
    std::lock_guard lock(mutex);
    EXPECT_EQ(cells.erase(handle), 1U);
  }

  int32_t type;
  int32_t id;
  uintptr_t next;
  std::mutex mutex;
};

struct Devices : testing::Test {
  Pipeline start(const std::string &firstName, const std::string &secondName) {
    if (firstName != "1,0")
      stages[0].address = [&](const void *handle) {
        return first.address(handle);
      };
    if (secondName != "1,1")
      stages[1].address = [&](const void *handle) {
        return second.address(handle);
      };
    std::array calls = {first.getCalls(), second.getCalls()};
    CrimpPipelineOptions options{};
    options.devices = calls.data();
    options.deviceCount = calls.size();
    return create(edit(edit(kChain, "1,0", firstName), "1,1", secondName),
                  stages, options);
  }

  OpaqueDevice first{2, 0};
  OpaqueDevice second{2, 1};
  std::vector<Stage> stages = makeChain();
};
} // namespace

static void expectChainWorks(const Pipeline &pipeline) {
  for (int64_t x = 0; x < 200; ++x)
    submit(pipeline, x);
  for (int64_t x = 0; x < 200; ++x)
    EXPECT_THAT(collect(pipeline), ElementsAre(2 * (x + 1)));
}

TEST_F(Devices, CopyByWayOfOneReusedHostBuffer) {
  expectChainWorks(start("2,0", "2,1"));
  EXPECT_EQ(second.uploadedFrom.size(), 1U);
}

TEST_F(Devices, CopyToTheHost) { expectChainWorks(start("2,0", "1,1")); }

TEST_F(Devices, CopyFromTheHost) { expectChainWorks(start("1,0", "2,1")); }

TEST_F(Devices, AFailedCopyFailsItsRequest) {
  second.isBroken = true;
  Pipeline pipeline = start("2,0", "2,1");
  submit(pipeline, 1);
  EXPECT_THAT(collect(pipeline), ElementsAre());
  EXPECT_STREQ(crimpPipelineLastError(),
               "stage 1 failed: the device 2,1 cannot upload 8 bytes");
}

/// The data races are for ThreadSanitizer to find, here and above.
TEST_F(Devices, TvmDefect7MemoryIsFreedOnlyAfterTheStagesHaveStopped) {
  for (int round = 0; round < 50; ++round) {
    Pipeline pipeline = start("2,0", "2,1");
    for (int64_t x = 0; x < round; ++x)
      submit(pipeline, x);
    pipeline.reset();
    EXPECT_TRUE(first.cells.empty() && second.cells.empty());
  }
}
