//===- TuningTest.cpp - Every tuned path equals the plain one -------------===//

#include "Tunings.h"

#include "../Codec/Samples.h"
#include "crimp/Codec/Float.h"

using namespace crimp::runtime;

static void expectAgreement(DecodeType type, uint32_t trials) {
  test::Tally tally = test::compareTunings(type, trials);
  ASSERT_EQ(tally.failedSeed, 0U);
  EXPECT_GT(tally.decoded, trials / 2);
  EXPECT_GT(tally.refused, trials / 20);
}

TEST(Tuning, Lut) { expectAgreement(DecodeType::Lut, 6000); }
TEST(Tuning, Huffman) { expectAgreement(DecodeType::Huffman, 800); }
TEST(Tuning, Prune) { expectAgreement(DecodeType::Prune, 2000); }

TEST(Tuning, Float) {
  crimp::test::Random random(31);
  for (int trial = 0; trial < 200; ++trial) {
    // Whole vectors of noise under a few exponents take a path of their own.
    const size_t size = trial % 4 < 2 ? 2 : 4, unit = trial % 3 ? 16 : 1;
    const int noiseBits = int(8 * size) - (trial % 5 ? 9 : 12);
    std::vector<int64_t> values =
        random.weights(unit * (1 + random.below(6000 / unit)), 6, 120);
    for (int64_t &value : values)
      value = (value << ((8 * size) - 9)) |
              (random.bits() & ((1 << noiseBits) - 1)) |
              int64_t(random.below(2) << ((8 * size) - 1));
    crimp::test::Sample sample(values, size);
    crimp::Encoded encoded = crimp::encodeFloat(sample.view());
    std::vector<uint8_t> &stream = encoded.stream, &tables = encoded.ancillary;
    const bool damaged = trial % 2 != 0;
    if (damaged)
      stream[random.below(stream.size())] ^= 1 << random.below(8);

    auto run = [&](Tuning tuning) {
      std::vector<uint8_t> output(sample.bytes.size());
      DecodeStatus status =
          decode({stream.data(), stream.size()}, {tables.data(), tables.size()},
                 sample.layout.forRuntime(), output.data(), tuning);
      output.resize(status == DecodeStatus::Ok ? output.size() : 0);
      return std::pair(status, output);
    };
    ASSERT_EQ(run(Tuning::Vector), run(Tuning::Plain)) << trial;
    ASSERT_TRUE(damaged || run(Tuning::Plain).second == sample.bytes);
  }
}
