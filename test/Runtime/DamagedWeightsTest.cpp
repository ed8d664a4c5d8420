//===- DamagedWeightsTest.cpp - No damage goes unnoticed ------------------===//
//
// Under a sanitizer, these also show that no read leaves the file.
//
//===----------------------------------------------------------------------===//

#include "Fixture.h"
#include "crimp/Runtime/Manifest.h"

#include <random>

using namespace crimp::test;
namespace runtime = crimp::runtime;

/// Uses all of the file. Whatever succeeds must be right. True if all does.
static bool exercise(Buffer file) {
  Loaded loaded(std::move(file));
  if (loaded.status != CrimpOk || loaded.add() != CrimpOk)
    return false;
  bool isWhole = true;
  for (const char *name : {"main", "other"}) {
    if (loaded.run(name) != CrimpOk)
      isWhole = false;
    else
      EXPECT_EQ(loaded.output, getExpected(name));
  }
  EXPECT_EQ(crimpLoaderConstantCount(loaded.loader), 8U);
  for (size_t i = 0; i < 8; ++i) {
    CrimpConstantInfo info;
    crimpConstantInfo(crimpLoaderConstantAt(loaded.loader, i), &info);
    if (loaded.fetch(info.name) != CrimpOk)
      isWhole = false;
    else
      EXPECT_EQ(loaded.output, getSample(info.name).elements);
  }
  return isWhole;
}

static size_t findText(const Buffer &file, const std::string &text) {
  return std::string(file.begin(), file.end()).find(text);
}

namespace {
/// Where the golden file has its manifest and checksums.
struct Seal {
  explicit Seal(const Buffer &file)
      : start(findText(file, "\x01\x08\x04\x0B"
                             "bias")),
        // The last list has a name, a zero, a count and three indices.
        size(findText(file, "setup") + 10 - start),
        checksums((start + size + 15) / 16 * 16) {}

  /// Makes the last checksum fit the manifest again.
  void renew(Buffer &file) const {
    uint32_t sum =
        runtime::getChecksum({&file[start], size}, {&file[checksums], 32});
    std::memcpy(&file[checksums + 32], &sum, 4);
  }

  size_t start;
  size_t size;
  size_t checksums;
};

TEST(Checksum, IsXxh32) {
  auto hash = [](const std::string &text) {
    return runtime::hash(
        {reinterpret_cast<const uint8_t *>(text.data()), text.size()}, 0);
  };
  EXPECT_EQ(hash(""), 0x02CC5D05U);
  EXPECT_EQ(hash("abc"), 0x32D153FFU);
  EXPECT_EQ(hash("Nobody inspects the spammish repetition"), 0xE2293B2FU);
}

TEST(DamagedWeights, EveryTruncationFailsAtLoad) {
  Buffer file = readGolden();
  ASSERT_TRUE(exercise(file));
  for (size_t size = 1; size < file.size(); ++size)
    EXPECT_EQ(Loaded(Buffer(file.begin(), file.begin() + size)).status,
              CrimpDamagedWeights)
        << size;
}

TEST(DamagedWeights, EveryFlippedBitFailsOrDoesNotMatter) {
  const Buffer golden = readGolden();
  Seal seal(golden);
  for (size_t bit = 0; bit < 8 * golden.size(); ++bit) {
    Buffer file = golden;
    file[bit / 8] ^= 1 << (bit % 8);
    bool isInManifest = (bit / 8) - seal.start < seal.size;
    ASSERT_FALSE(exercise(file) && isInManifest) << bit;
    ASSERT_FALSE(HasFailure()) << bit;
  }
}

TEST(DamagedWeights, RandomBytesFailOrDoNotMatter) {
  const Buffer golden = readGolden();
  for (int round = 0; round < 5000; ++round) {
    std::mt19937 random(round);
    Buffer file = golden;
    for (int count = 0; count <= round % 4; ++count)
      file[random() % file.size()] = round % 3 ? random() : 0xFF;
    exercise(file);
    ASSERT_FALSE(HasFailure()) << round;
  }
}

// A faulty writer gives a wrong manifest a checksum that fits.
TEST(DamagedWeights, AWrongManifestWithItsOwnChecksumIsSafe) {
  const Buffer golden = readGolden();
  Seal seal(golden);
  Buffer file = golden;
  seal.renew(file);
  ASSERT_EQ(file, golden);

  for (int round = 0; round < 5000; ++round) {
    std::mt19937 random(round);
    file = golden;
    for (int count = 0; count <= round % 2; ++count)
      file[seal.start + (random() % seal.size)] = random() >> (24 + round % 7);
    seal.renew(file);
    Loaded loaded(file);
    if (loaded.status != CrimpOk || loaded.add() != CrimpOk)
      continue;
    for (const char *name : {"main", "other"}) {
      if (loaded.run(name) == CrimpOk) {
        ASSERT_EQ(loaded.output, getExpected(name)) << round;
      }
    }
  }
}

TEST(DamagedWeights, ANewerManifestIsNotCalledDamaged) {
  Buffer file = readGolden();
  file[Seal(file).start] = 2;
  EXPECT_EQ(Loaded(file).status, CrimpUnknownVersion);
}

TEST(DamagedWeights, AMissingConstantIsNamedWithItsFunction) {
  Buffer file = readGolden();
  // The keys come before the manifest.
  file[findText(file, "sparse")] = 'S';
  Loaded loaded(file);
  EXPECT_EQ(loaded.status, CrimpMissingConstant);
  EXPECT_EQ(loaded.loader, nullptr);
  EXPECT_STREQ(loaded.error.function, "other");
  EXPECT_STREQ(loaded.error.constant, "sparse");
}
} // namespace
