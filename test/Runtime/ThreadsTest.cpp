//===- ThreadsTest.cpp - One loader between threads -----------------------===//

#include "Fixture.h"

#include <atomic>
#include <thread>

using namespace crimp::test;

constexpr int kThreads = 4;
constexpr int kRounds = 50;

/// Runs `body(index)` on threads that all start together.
template <typename Body>
static void race(Loaded &loaded, Body body) {
  crimpLoaderSetWait(loaded.loader, [] { std::this_thread::yield(); });
  std::atomic<int> arrived = 0;
  std::thread threads[kThreads];
  for (int index = 0; index < kThreads; ++index) {
    threads[index] = std::thread([&, index] {
      for (++arrived; arrived < kThreads;)
        std::this_thread::yield();
      body(index);
    });
  }
  for (std::thread &thread : threads)
    thread.join();
}

static void expectResult(const CrimpFunction *function, const char *name) {
  Buffer output;
  EXPECT_EQ(Loaded::invoke(function, output), CrimpOk);
  EXPECT_EQ(output, getExpected(name));
}

namespace {
TEST(Threads, InitializeAFunctionOnceAndWaitForIt) {
  auto failOnce = [](void *context, const CrimpConstant *const *, size_t) {
    // Slow enough for the others to arrive.
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    return int(++*static_cast<int *>(context) == 1);
  };
  for (int round = 0; round < kRounds; ++round) {
    Loaded loaded;
    ASSERT_EQ(loaded.add(), CrimpOk);
    // Not atomic: the loader has to order every access.
    int calls = 0;
    crimpLoaderSetInitializer(loaded.loader, "main", failOnce, &calls);
    std::atomic<int> failures = 0;
    race(loaded, [&](int) {
      const CrimpFunction *function = nullptr;
      if (crimpLoaderLookUp(loaded.loader, "main", &function, nullptr)) {
        ++failures;
        return;
      }
      EXPECT_EQ(calls, 2);
      expectResult(function, "main");
    });
    EXPECT_EQ(failures, 1);
    EXPECT_EQ(calls, 2);
  }
}

TEST(Threads, AddLibrariesAndKeepConstantsWhileOthersRun) {
  for (int round = 0; round < kRounds; ++round) {
    Loaded loaded;
    Buffer kept[kThreads];
    race(loaded, [&](int index) {
      const CrimpFunctionInfo &info = kFunctions[index % 2];
      CrimpLibrary library = makeLibrary(&info);
      const CrimpFunction *function = nullptr;
      ASSERT_EQ(crimpLoaderAddLibrary(loaded.loader, &library, nullptr),
                CrimpOk);
      ASSERT_EQ(crimpLoaderLookUp(loaded.loader, info.name, &function, nullptr),
                CrimpOk);
      expectResult(function, info.name);
      Buffer &memory = kept[index];
      memory.resize(crimpFunctionKeepBytes(function));
      EXPECT_EQ(
          crimpFunctionKeep(function, memory.data(), memory.size(), nullptr),
          CrimpOk);
      expectResult(function, info.name);
    });
  }
}
} // namespace
