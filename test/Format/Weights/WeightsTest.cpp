//===- WeightsTest.cpp - Written files, in the runtime --------------------===//

#include "crimp/Format/Weights/Weights.h"

#include "../../Runtime/Fixture.h"
#include "crimp/Codec/Huffman.h"
#include "crimp/Codec/Lut.h"
#include "crimp/Codec/Prune.h"
#include "crimp/Format/ExecuTorch/ExecuTorchFile.h"
#include "crimp/Runtime/Manifest.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/ScopeExit.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace crimp;
using namespace crimp::test;

static TensorView getView(const char *name, size_t elementSize) {
  const Buffer &bytes = getSample(name).elements;
  return {bytes, {bytes.size() / elementSize, elementSize, 1, 0, {}}};
}

static DataEntry &getEntry(DataFile &data, StringRef key) {
  return *llvm::find_if(data.entries,
                        [&](DataEntry &entry) { return entry.key == key; });
}

static void eraseEntry(DataFile &data, StringRef key) {
  llvm::erase_if(data.entries,
                 [&](DataEntry &entry) { return entry.key == key; });
}

namespace {
class WeightsFile : public testing::Test {
protected:
  /// Starts with the constants of the golden file, in no order.
  void SetUp() override {
    Type i8 = b.getI8Type();
    TensorView conv1 = getView("conv1", 1);
    HuffmanCode code((Histogram(conv1)));
    auto huffman = [&](const TensorView &view) {
      return Encoded{code.encodeStream(view), code.encodeAncillary()};
    };
    add("sparse", {32}, b.getF32Type(), encodePruned(getView("sparse", 4)));
    add("conv2", {96}, i8, huffman(getView("conv2", 1)));
    add("conv1", {8, 32}, i8, huffman(conv1));
    add("palette", {64}, b.getI16Type(),
        cantFail(LutCode::build(getView("palette", 2), false)).encode(2));
    addPlain("bias", {4}, b.getF32Type());
    addPlain("empty", {0}, b.getF32Type());
    addPlain("flag", {}, b.getI1Type());
    addPlain("bias.bits", {2, 2}, b.getIntegerType(32, false));
    for (const char *name : {"main", "other", "setup", "none"}) {
      weights.functions.push_back({name, {}});
      for (const std::string &need : getNeeds(name))
        weights.functions.back().constants.push_back(indices.at(need));
    }
  }

  void add(const std::string &name, ArrayRef<int64_t> shape, Type element,
           Encoded bytes) {
    const Encoded &kept = storage.emplace_back(std::move(bytes));
    indices[name] = weights.constants.size();
    weights.constants.push_back({name, RankedTensorType::get(shape, element),
                                 kept.stream, kept.ancillary});
  }
  void addPlain(const char *name, ArrayRef<int64_t> shape, Type element) {
    add(name, shape, element, {getSample(name).elements, {}});
  }

  Buffer write() {
    return exportWeights(weights, b.getUnknownLoc())->flatten();
  }
  DataFile unpack(const Buffer &file) {
    std::vector<Extent> extents;
    return cantFail(
        et::getFlatTensorSerializer().read(file, &context, extents));
  }
  Buffer pack(const DataFile &data) {
    return cantFail(
               et::getFlatTensorSerializer().write(data, b.getUnknownLoc()))
        .flatten();
  }
  std::string getExportError() {
    std::string message;
    ScopedDiagnosticHandler handler(
        &context, [&](Diagnostic &diagnostic) { message = diagnostic.str(); });
    EXPECT_TRUE(failed(exportWeights(weights, b.getUnknownLoc())));
    return message;
  }
  std::string getReadError(const DataFile &data) {
    return toString(readWeights(data, &context).takeError());
  }
  /// Adds the sample code, as if compiled for these weights.
  CrimpStatus addCode(Loaded &loaded) {
    for (size_t i : {0, 1})
      functions[i].fingerprint = weights.getFingerprint(weights.functions[i]);
    return loaded.add(functions);
  }
  void expectRuns(Buffer file) {
    Loaded loaded(std::move(file));
    ASSERT_EQ(loaded.status, CrimpOk);
    ASSERT_EQ(addCode(loaded), CrimpOk);
    for (const char *name : {"main", "other"}) {
      ASSERT_EQ(loaded.run(name), CrimpOk);
      EXPECT_EQ(loaded.output, getExpected(name));
    }
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  Builder b{&context};
  Weights weights;
  std::map<std::string, uint32_t> indices;
  std::deque<Encoded> storage;
  CrimpFunctionInfo functions[2] = {kFunctions[0], kFunctions[1]};
};

TEST_F(WeightsFile, Runs) { expectRuns(write()); }

TEST_F(WeightsFile, MayBeEmpty) {
  weights = {};
  EXPECT_EQ(Loaded(write()).status, CrimpOk);
}

TEST_F(WeightsFile, RunsWhereverPackingPutsItsKeys) {
  Buffer file = write();
  DataFile data = unpack(file);
  std::reverse(data.entries.begin(), data.entries.end());
  data.entries.insert(data.entries.begin(),
                      {std::string("bias\0x", 6), file, 1, {}});
  data.segmentAlignment = 4096;
  expectRuns(pack(data));

  data = unpack(file);
  data.segmentAlignment = 1;
  for (DataEntry &entry : data.entries)
    entry.alignment = 1;
  EXPECT_EQ(Loaded(pack(data)).status, CrimpMisalignedConstant);
}

TEST_F(WeightsFile, StoresEqualBytesOnceAndCostsLittle) {
  Buffer file = write();
  DataFile data = unpack(file);
  EXPECT_EQ(getEntry(data, "bias").bytes.data(),
            getEntry(data, "bias.bits").bytes.data());

  // Each has a stream of its own, and a copy of the same table.
  constexpr size_t count = 1000;
  Buffer table = weights.constants[indices["conv1"]].ancillary;
  for (size_t i = 0; i < count; ++i) {
    weights.functions[0].constants.push_back(weights.constants.size());
    add("w" + std::to_string(i), {64, 3, 3, 64}, b.getI8Type(),
        {tabulate<int32_t>(250, [&](int) { return i; }), table});
  }
  EXPECT_LE((write().size() - file.size()) / count, 1000U + 88);
}

TEST_F(WeightsFile, FingerprintsTellOtherWeightsApart) {
  Weights own = weights;
  Buffer zeros(16);
  weights.constants[indices["bias"]].data = zeros;
  Loaded retrained(write());
  weights = own;
  std::swap(weights.functions[0].constants[0],
            weights.functions[0].constants[3]);
  Loaded reordered(write());
  weights = own;
  EXPECT_EQ(addCode(retrained), CrimpWrongWeights);
  EXPECT_EQ(addCode(reordered), CrimpWrongWeights);
}

TEST_F(WeightsFile, AFailedDecodeFailsTheCall) {
  ArrayRef<uint8_t> &stream = weights.constants[indices["palette"]].data;
  stream = stream.take_front(4);
  Loaded loaded(write());
  ASSERT_EQ(addCode(loaded), CrimpOk);
  EXPECT_EQ(loaded.run("main"), CrimpDecodeFailed);
  Buffer memory(crimpFunctionKeepBytes(loaded.function));
  EXPECT_EQ(crimpFunctionKeep(loaded.function, memory.data(), memory.size(),
                              &loaded.error),
            CrimpDecodeFailed);
  EXPECT_STREQ(loaded.error.constant, "palette");
  EXPECT_EQ(loaded.run("main"), CrimpDecodeFailed);
  EXPECT_EQ(loaded.run("other"), CrimpOk);
}

TEST_F(WeightsFile, AnUnusedFunctionsConstantsAreNeverRead) {
  // Everything of "other" that "main" does not share: a stream, ancillary data
  // and plain elements. The ancillary data starts on a page of its own.
  size_t page = getpagesize();
  Buffer bits(16, 7);
  weights.constants[indices["bias.bits"]].data = bits;
  Buffer table = weights.constants[indices["sparse"]].ancillary;
  table.resize(page);
  weights.constants[indices["sparse"]].ancillary = table;
  Buffer file = write();
  DataFile data = unpack(file);
  data.segmentAlignment = page;
  file = pack(data);

  auto *mapped =
      static_cast<uint8_t *>(mmap(nullptr, file.size(), PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_NE(mapped, MAP_FAILED);
  llvm::scope_exit unmap([&] { munmap(mapped, file.size()); });
  llvm::copy(file, mapped);
  ASSERT_EQ(mprotect(mapped, file.size(), PROT_READ), 0);
  Weights stored = cantFail(readWeights(unpack(file), &context));
  for (const Weights::Constant &constant : stored.constants) {
    if (!llvm::is_contained({"sparse", "bias.bits", "flag"}, constant.name))
      continue;
    for (ArrayRef<uint8_t> bytes : {constant.data, constant.ancillary})
      ASSERT_TRUE(bytes.empty() ||
                  mprotect(mapped + (bytes.data() - file.data()), bytes.size(),
                           PROT_NONE) == 0);
  }

  Loaded loaded(mapped, file.size());
  ASSERT_EQ(addCode(loaded), CrimpOk);
  ASSERT_EQ(loaded.run("main"), CrimpOk);
  EXPECT_EQ(loaded.output, getExpected("main"));
  CrimpConstantInfo info;
  EXPECT_EQ(crimpConstantInfo(crimpLoaderFindConstant(loaded.loader, "sparse"),
                              &info),
            CrimpOk);
  // The pages really are out of reach.
  EXPECT_DEATH(loaded.lookUp("other"), "");
}

TEST_F(WeightsFile, ReadsBackOnTheHost) {
  Buffer file = write();
  EXPECT_TRUE(hasManifest(unpack(file)));
  Weights read = cantFail(readWeights(unpack(file), &context));
  ASSERT_EQ(read.constants.size(), weights.constants.size());
  for (const Weights::Constant &constant : read.constants) {
    const Weights::Constant &own = weights.constants[indices.at(constant.name)];
    EXPECT_TRUE(constant.type == own.type && constant.data == own.data &&
                constant.ancillary == own.ancillary)
        << constant.name;
  }
  ASSERT_EQ(read.functions.size(), weights.functions.size());
  for (const Weights::Function &function : read.functions) {
    std::vector<std::string> needs;
    needs.reserve(function.constants.size());
    for (uint32_t index : function.constants)
      needs.push_back(read.constants[index].name);
    EXPECT_EQ(needs, getNeeds(function.name));
  }

  file = readGolden();
  read = cantFail(readWeights(unpack(file), &context));
  EXPECT_EQ(read.getFingerprint(read.functions[0]), kFunctions[0].fingerprint);
}

TEST_F(WeightsFile, ReadingNamesTheCause) {
  const Buffer file = write();
  const std::string bias = R"(the constant "bias" of the function "main" )";
  auto without = [&](StringRef key) {
    DataFile data = unpack(file);
    eraseEntry(data, key);
    return data;
  };
  auto with = [&](StringRef key, const Buffer &bytes) {
    DataFile data = unpack(file);
    getEntry(data, key).bytes = bytes;
    return getReadError(data);
  };
  EXPECT_EQ(getReadError(without("bias")), bias + "is missing");
  EXPECT_EQ(with("bias", Buffer(16)), bias + "does not match its checksum");
  EXPECT_EQ(with("bias", Buffer(3)), bias + "needs 16 bytes, but has 3");
  EXPECT_EQ(with(runtime::kManifestKey, {2}),
            "the manifest is of an unknown version");
  EXPECT_EQ(with(runtime::kChecksumsKey, Buffer(36)),
            "the manifest or its checksums are damaged");
  EXPECT_FALSE(hasManifest(without(runtime::kManifestKey)));
  EXPECT_EQ(getReadError(without(runtime::kManifestKey)),
            R"(not a weights file: it lacks the key "crimp.manifest")");
  EXPECT_EQ(getReadError(without(runtime::kAncillaryKey)),
            R"(the constant "conv1" of the function "main" lacks its )"
            "ancillary data");
  EXPECT_EQ(Loaded(pack(without(runtime::kAncillaryKey))).status,
            CrimpMissingConstant);
}

TEST_F(WeightsFile, WritingNamesTheCause) {
  Weights::Constant &flag = weights.constants[indices["flag"]];
  flag.name = "bias";
  EXPECT_EQ(getExportError(), R"(the constant "bias" occurs twice)");
  flag.name = runtime::kManifestKey;
  EXPECT_EQ(getExportError(), R"(the constant "crimp.manifest" has a name )"
                              "that the file needs for itself");
  flag.name = "flag";
  flag.type = RankedTensorType::get({2}, b.getI4Type());
  EXPECT_EQ(getExportError(), R"(the constant "flag" has a type that cannot )"
                              "be stored: tensor<2xi4>");
  flag.type = RankedTensorType::get({2}, b.getI8Type());
  EXPECT_EQ(getExportError(),
            R"(the constant "flag" needs 2 bytes, but has 1)");
  flag.type = RankedTensorType::get({1}, b.getI8Type());
  weights.functions[0].constants.push_back(8);
  EXPECT_EQ(getExportError(),
            R"(the function "main" needs a constant that is not there)");
}
} // namespace
