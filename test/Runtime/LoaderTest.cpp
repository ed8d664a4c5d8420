//===- LoaderTest.cpp - Libraries, look-ups and calls ---------------------===//

#include "Fixture.h"

using namespace crimp::test;

/// Changes the one copy of "bias" in the file.
static void flipBias(Buffer &file) {
  const Buffer &bias = getSample("bias").elements;
  std::string text(file.begin(), file.end());
  file.at(text.find(std::string(bias.begin(), bias.end()))) ^= 1;
}

namespace {
/// Fails `failures` times, and records what it is given.
struct Initializer {
  static int run(void *context, const CrimpConstant *const *constants,
                 size_t count) {
    auto &self = *static_cast<Initializer *>(context);
    self.received.clear();
    for (size_t i = 0; i < count; ++i) {
      Buffer elements;
      EXPECT_EQ(Loaded::fetch(constants[i], elements), CrimpOk);
      self.received.insert(self.received.end(), elements.begin(),
                           elements.end());
    }
    return ++self.calls <= self.failures;
  }
  CrimpStatus addTo(Loaded &loaded, const char *name) {
    return crimpLoaderSetInitializer(loaded.loader, name, run, this);
  }

  int failures = 0;
  int calls = 0;
  Buffer received;
};

TEST(Loader, RunsFunctionsOnTheGoldenFile) {
  Loaded loaded;
  ASSERT_EQ(loaded.status, CrimpOk);
  ASSERT_EQ(loaded.add(), CrimpOk);
  for (const char *name : {"main", "other", "main"}) {
    ASSERT_EQ(loaded.run(name), CrimpOk);
    EXPECT_EQ(loaded.output, getExpected(name));
  }
}

TEST(Loader, ServesPartsOfAConstantInAnyOrder) {
  // Those of "palette", whose granule is 8 elements of 2 bytes.
  auto entry = [](CrimpCall *call, void *arena, const void *const *,
                  void *const *) {
    for (size_t first : {40, 0, 5, 10, 59, 13, 56}) {
      const void *part = call->fetchPart(call, 2, first, 5, arena);
      EXPECT_EQ(
          std::memcmp(part, &getSample("palette").elements[2 * first], 10), 0)
          << first;
    }
    call->refuseIndex(call);
  };
  CrimpFunctionInfo info = kFunctions[0];
  info.entry = entry;
  Loaded loaded;
  ASSERT_EQ(loaded.add(&info, 1), CrimpOk);
  EXPECT_EQ(loaded.run("main"), CrimpIndexOutOfRange);
}

TEST(Loader, HasWordsForEachStatus) {
  EXPECT_STREQ(crimpStatusMessage(CrimpOk), "no error");
  EXPECT_STREQ(crimpStatusMessage(CrimpBadChecksum), "bad checksum");
  EXPECT_STREQ(crimpStatusMessage(CrimpAlreadyInitialized),
               "already initialized");
  EXPECT_STREQ(crimpStatusMessage(CrimpIndexOutOfRange), "index out of range");
}

TEST(Loader, ChecksItsMemory) {
  Buffer file = readGolden();
  size_t needed = crimpLoaderStateBytes(file.data(), file.size());
  EXPECT_EQ(needed, CRIMP_LOADER_STATE_BYTES(8, 4, 11));
  Buffer state(needed + 1);
  CrimpLoader *loader = nullptr;
  auto open = [&](void *memory, size_t size, const void *weights) {
    return crimpLoaderOpen(memory, size, weights, file.size(), &loader,
                           nullptr);
  };
  EXPECT_EQ(open(state.data(), needed, file.data()), CrimpOk);
  EXPECT_EQ(open(state.data(), needed - 1, file.data()), CrimpBadArgument);
  EXPECT_EQ(loader, nullptr);
  EXPECT_EQ(open(&state[1], needed, file.data()), CrimpBadArgument);
  EXPECT_EQ(open(nullptr, needed, file.data()), CrimpBadArgument);
  EXPECT_EQ(open(state.data(), needed, nullptr), CrimpBadArgument);
  Buffer shifted = file;
  shifted.insert(shifted.begin(), 0);
  EXPECT_EQ(open(state.data(), needed, &shifted[1]), CrimpBadArgument);
}

TEST(Loader, RefusesAllOfALibraryThatDoesNotFit) {
  CrimpFunctionInfo wrong[] = {kFunctions[1], kFunctions[1], kFunctions[1]};
  wrong[0].fingerprint ^= 1;
  wrong[1].constantCount = 5;
  wrong[2].name = "stranger";
  for (const CrimpFunctionInfo &info : wrong) {
    Loaded loaded;
    CrimpFunctionInfo functions[] = {kFunctions[0], info};
    EXPECT_EQ(loaded.add(functions), CrimpWrongWeights);
    EXPECT_STREQ(loaded.error.function, info.name);
    EXPECT_EQ(loaded.lookUp("main"), CrimpNotFound);
  }
  CrimpLibrary newer = makeLibrary(kFunctions);
  ++newer.abi;
  EXPECT_EQ(crimpLoaderAddLibrary(Loaded().loader, &newer, nullptr),
            CrimpUnknownVersion);
}

TEST(Loader, ServesSeveralLibraries) {
  Loaded loaded;
  EXPECT_EQ(loaded.lookUp("other"), CrimpNotFound);
  EXPECT_STREQ(loaded.error.function, "other");
  ASSERT_EQ(loaded.add(&kFunctions[0], 1), CrimpOk);
  ASSERT_EQ(loaded.run("main"), CrimpOk);
  ASSERT_EQ(loaded.add(&kFunctions[1], 1), CrimpOk);
  ASSERT_EQ(loaded.run("other"), CrimpOk);
  EXPECT_EQ(loaded.output, getExpected("other"));
  EXPECT_EQ(loaded.lookUp("stranger"), CrimpNotFound);

  EXPECT_EQ(loaded.add(&kFunctions[1], 1), CrimpOk);
  CrimpFunctionInfo rival = kFunctions[1];
  EXPECT_EQ(loaded.add(&rival, 1), CrimpDuplicateFunction);
}

TEST(Loader, ChecksAFunctionsDataAtItsFirstLookUp) {
  Buffer file = readGolden();
  flipBias(file);
  Loaded loaded(file);
  ASSERT_EQ(loaded.add(), CrimpOk);
  Initializer initializer;
  ASSERT_EQ(initializer.addTo(loaded, "main"), CrimpOk);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(loaded.lookUp("main"), CrimpBadChecksum);
    EXPECT_STREQ(loaded.error.function, "main");
    EXPECT_STREQ(loaded.error.constant, "bias");
    EXPECT_EQ(loaded.function, nullptr);
  }
  EXPECT_EQ(initializer.calls, 0);
  EXPECT_EQ(loaded.fetch("bias"), CrimpBadChecksum);
  EXPECT_EQ(loaded.fetch("conv1"), CrimpOk);
}

TEST(Loader, RetriesAnInitializerUntilItSucceeds) {
  Loaded loaded;
  Initializer initializer;
  initializer.failures = 2;
  ASSERT_EQ(loaded.add(), CrimpOk);
  ASSERT_EQ(initializer.addTo(loaded, "main"), CrimpOk);
  ASSERT_EQ(loaded.lookUp("other"), CrimpOk);
  EXPECT_EQ(initializer.calls, 0);
  for (CrimpStatus expected :
       {CrimpInitializerFailed, CrimpInitializerFailed, CrimpOk, CrimpOk})
    EXPECT_EQ(loaded.lookUp("main"), expected);
  EXPECT_EQ(initializer.calls, 3);
  EXPECT_EQ(initializer.received, getExpected("main"));
  EXPECT_EQ(initializer.addTo(loaded, "main"), CrimpAlreadyInitialized);
  EXPECT_EQ(initializer.addTo(loaded, "stranger"), CrimpNotFound);
}

TEST(Loader, InitializesASymbolThatNoLibraryOffers) {
  for (const char *name : {"setup", "none"}) {
    Loaded loaded;
    Initializer initializer;
    // This look-up must not use up the initialisation.
    EXPECT_EQ(loaded.lookUp(name), CrimpNotFound);
    ASSERT_EQ(initializer.addTo(loaded, name), CrimpOk);
    ASSERT_EQ(loaded.lookUp(name), CrimpOk);
    EXPECT_EQ(initializer.calls, 1);
    EXPECT_EQ(initializer.received, getExpected(name));
    EXPECT_EQ(crimpFunctionInfo(loaded.function), nullptr);
    EXPECT_EQ(crimpInvoke(loaded.function, nullptr, 0, nullptr, nullptr),
              CrimpNotFound);
  }
}

TEST(Loader, LetsAnInitializerLookUpAnotherSymbol) {
  Loaded loaded;
  ASSERT_EQ(loaded.add(), CrimpOk);
  auto runOther = [](void *context, const CrimpConstant *const *, size_t) {
    return int(static_cast<Loaded *>(context)->run("other"));
  };
  crimpLoaderSetInitializer(loaded.loader, "setup", runOther, &loaded);
  ASSERT_EQ(loaded.lookUp("setup"), CrimpOk);
  EXPECT_EQ(loaded.output, getExpected("other"));
}

TEST(Loader, ChecksTheMemoryOfACall) {
  const size_t shape = 4;
  const CrimpPort port = {"x", &shape, 16, 1, CrimpTypeFloat, 32};
  const CrimpPort ports[] = {port, port};
  auto entry = [](CrimpCall *, void *, const void *const *, void *const *) {};
  CrimpFunctionInfo info = {"none", entry, ports, ports, 32, 2, 2, 0, 0};
  Loaded loaded;
  ASSERT_EQ(loaded.add(&info, 1), CrimpOk);
  ASSERT_EQ(loaded.lookUp("none"), CrimpOk);

  Buffer memory(256);
  auto call = [&](size_t arena, size_t input, size_t output,
                  size_t arenaBytes = 32) {
    const void *inputs[] = {&memory[32], &memory[input]};
    void *outputs[] = {&memory[64], &memory[output]};
    return crimpInvoke(loaded.function, &memory[arena], arenaBytes, inputs,
                       outputs);
  };
  EXPECT_EQ(call(0, 48, 80), CrimpOk);
  EXPECT_EQ(call(0, 32, 48), CrimpOk);
  EXPECT_EQ(call(0, 48, 80, 31), CrimpBadArgument);
  EXPECT_EQ(call(136, 48, 80), CrimpBadArgument);
  EXPECT_EQ(call(0, 130, 80), CrimpBadArgument);
  EXPECT_EQ(call(0, 48, 82), CrimpBadArgument);
  EXPECT_EQ(call(0, 28, 80), CrimpBadArgument);
  EXPECT_EQ(call(0, 52, 80), CrimpBadArgument);
  EXPECT_EQ(call(0, 48, 76), CrimpBadArgument);
  EXPECT_EQ(call(128, 48, 116), CrimpBadArgument);
  EXPECT_EQ(crimpInvoke(loaded.function, memory.data(), 32, nullptr, nullptr),
            CrimpBadArgument);
  EXPECT_EQ(crimpInvoke(nullptr, nullptr, 0, nullptr, nullptr),
            CrimpBadArgument);
}

TEST(Constants, AreListedAndFetchedByName) {
  Loaded loaded;
  std::string listing;
  size_t count = crimpLoaderConstantCount(loaded.loader);
  for (size_t i = 0; i < count; ++i) {
    CrimpConstantInfo info;
    ASSERT_EQ(crimpConstantInfo(crimpLoaderConstantAt(loaded.loader, i), &info),
              CrimpOk);
    listing += info.name + (" " + std::to_string(info.typeCode)) + ":" +
               std::to_string(info.typeBits);
    for (size_t axis = 0; axis < info.rank; ++axis)
      listing += "x" + std::to_string(info.shape[axis]);
    listing += ", ";
    EXPECT_EQ(info.isEncoded, getSample(info.name).isEncoded);
    ASSERT_EQ(loaded.fetch(info.name), CrimpOk);
    EXPECT_EQ(loaded.output, getSample(info.name).elements);
  }
  EXPECT_EQ(listing, "bias 2:32x4, bias.bits 1:32x2x2, conv1 0:8x8x32, "
                     "conv2 0:8x96, empty 2:32x0, flag 6:8, palette 0:16x64, "
                     "sparse 2:32x32, ");
  EXPECT_EQ(crimpLoaderConstantAt(loaded.loader, count), nullptr);
  for (const char *name : {"", "bia", "bias.", "z", "crimp.manifest"})
    EXPECT_EQ(loaded.fetch(name), CrimpNotFound);
}

TEST(Constants, ComeFromTheFileOrTheScratchOrTheKeptCopy) {
  Loaded loaded;
  const CrimpConstant *bias = crimpLoaderFindConstant(loaded.loader, "bias");
  const CrimpConstant *conv = crimpLoaderFindConstant(loaded.loader, "conv2");
  Buffer memory(96);
  const void *elements = nullptr;
  ASSERT_EQ(crimpConstantKeep(bias, memory.data(), 96), CrimpOk);
  ASSERT_EQ(crimpConstantFetch(bias, nullptr, 0, &elements), CrimpOk);
  EXPECT_GT(elements, loaded.file.data());
  EXPECT_LT(elements, &loaded.file.back());

  EXPECT_EQ(crimpConstantFetch(conv, nullptr, 96, &elements), CrimpBadArgument);
  EXPECT_EQ(crimpConstantKeep(conv, memory.data(), 95), CrimpBadArgument);
  EXPECT_EQ(crimpConstantKeep(conv, &memory[1], 96), CrimpBadArgument);
  ASSERT_EQ(crimpConstantKeep(conv, memory.data(), 96), CrimpOk);
  ASSERT_EQ(crimpConstantFetch(conv, nullptr, 0, &elements), CrimpOk);
  EXPECT_EQ(elements, memory.data());
  EXPECT_EQ(memory, getSample("conv2").elements);
}

TEST(Constants, AreNotDecodedAgainOnceKept) {
  Loaded loaded;
  ASSERT_EQ(loaded.add(), CrimpOk);
  ASSERT_EQ(loaded.lookUp("main"), CrimpOk);
  Buffer memory(crimpFunctionKeepBytes(loaded.function));
  ASSERT_EQ(memory.size(), 96U + 128 + 256);
  auto keep = [&](size_t size) {
    return crimpFunctionKeep(loaded.function, memory.data(), size, nullptr);
  };
  EXPECT_EQ(keep(memory.size() - 1), CrimpBadArgument);
  EXPECT_EQ(keep(memory.size()), CrimpOk);
  EXPECT_EQ(keep(memory.size()), CrimpOk);

  Buffer arena(kArenaBytes, 0xEE);
  Buffer output(kOutputBytes[0]);
  void *outputs[] = {output.data()};
  ASSERT_EQ(
      crimpInvoke(loaded.function, arena.data(), kArenaBytes, nullptr, outputs),
      CrimpOk);
  EXPECT_EQ(output, getExpected("main"));
  EXPECT_EQ(arena, Buffer(kArenaBytes, 0xEE));
}
} // namespace
