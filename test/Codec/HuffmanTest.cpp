//===- HuffmanTest.cpp - Histograms and the Huffman encoder ---------------===//

#include "crimp/Codec/Huffman.h"

#include "Samples.h"

using namespace crimp;
using namespace crimp::test;
using testing::ElementsAre;
using testing::FieldsAre;

static HuffmanCode build(const Sample &sample) {
  return HuffmanCode(Histogram(sample.view()));
}

static EncodedSize expectRoundTrip(const Sample &sample,
                                   const HuffmanCode &code) {
  TensorView view = sample.view();
  uint64_t bits = code.countBits(Histogram(view)).value();
  EncodedSize size{code.getStreamSize(view, bits), code.getAncillarySize()};
  expectExact(sample, {code.encodeStream(view), code.encodeAncillary()}, size);
  EXPECT_EQ(size.stream % 4, 0U);
  return size;
}

static EncodedSize expectRoundTrip(const Sample &sample) {
  return expectRoundTrip(sample, build(sample));
}

TEST(Histogram, CountsAndAdds) {
  Histogram sum(Sample({-1, 3, 3, 5}).view());
  EXPECT_THAT(sum.getBins(),
              ElementsAre(FieldsAre(3, 2), FieldsAre(5, 1), FieldsAre(255, 1)));
  EXPECT_DOUBLE_EQ(sum.getEntropyBits(), 6);

  sum += Histogram(Sample({0, 4, 5}).view());
  EXPECT_THAT(sum.getBins(),
              ElementsAre(FieldsAre(0, 1), FieldsAre(3, 2), FieldsAre(4, 1),
                          FieldsAre(5, 2), FieldsAre(255, 1)));
  EXPECT_EQ(sum.getTotal(), 7U);
}

TEST(Histogram, AnEmptyOneIsNeutral) {
  Histogram sum;
  sum += Histogram(Sample({300}, 2).view());
  sum += Histogram();
  EXPECT_EQ(sum.getElementSize(), 2U);
  EXPECT_THAT(sum.getBins(), ElementsAre(FieldsAre(300, 1)));
}

TEST(Huffman, FillsEverySlotThatAShortWordPrefixes) {
  // 4 = 0, 1 = 10, -2 = 11.
  Sample sample({1, 4, 4, -2, 4, 1, 4});
  HuffmanCode code = build(sample);
  EXPECT_EQ(code.encodeStream(sample.view()),
            (ByteVector{0b10'0'0'11'0'1, 0b0'0'000000, 0, 0}));
  EXPECT_EQ(code.encodeAncillary(),
            ancillary(1, 0x10, 0, {4, 0x88, 4, 0x88, 1, 0x90, 0xfe, 0x90}));
}

TEST(Huffman, Int16TakesFourByteEntries) {
  Sample sample({-2, 0x1234, -2}, 2);
  HuffmanCode code = build(sample);
  EXPECT_EQ(code.encodeStream(sample.view()), (ByteVector{0x40, 0, 0, 0}));
  EXPECT_EQ(code.encodeAncillary(),
            ancillary(1, 0x01, 0, {0xfe, 0xff, 0, 0x88, 0x34, 0x12, 0, 0x88}));
}

TEST(Huffman, OneSymbolTakesNoBits) {
  Sample sample(std::vector<int64_t>(5000, -3));
  EXPECT_EQ(build(sample).encodeAncillary(),
            ancillary(1, 0, 0, {0xfd, 0x80, 0xfd, 0x80}));
  EXPECT_EQ(expectRoundTrip(sample).stream, 4U);
  EXPECT_EQ(expectRoundTrip(Sample({-300, -300}, 2)).stream, 4U);
}

TEST(Huffman, PadsForTheLookAhead) {
  // The root is two bits wide, so the last one-bit word looks one bit further.
  HuffmanCode code = build(Sample({0, 0, 1, 2}));
  auto zeros = [](size_t count) { return Sample(std::vector<int64_t>(count)); };
  EXPECT_EQ(expectRoundTrip(zeros(31), code).stream, 4U);
  EXPECT_EQ(expectRoundTrip(zeros(32), code).stream, 8U);
}

TEST(Huffman, CountsBitsOnlyForValuesThatItCovers) {
  HuffmanCode code = build(Sample({4, 4, 1, 9}));
  auto countBits = [&](const Sample &sample) {
    return code.countBits(Histogram(sample.view()));
  };
  EXPECT_EQ(countBits(Sample({9, 4, 9})), 5U);
  EXPECT_EQ(countBits(Sample({4, 5})), std::nullopt);
  EXPECT_EQ(countBits(Sample({10})), std::nullopt);
  EXPECT_EQ(countBits(Sample({4, 1}, 2)), std::nullopt);
}

TEST(Huffman, AllBytesEquallyOftenNeedOneFlatTable) {
  Sample sample(Random(5).withCounts(std::vector<size_t>(256, 8), 1));
  EncodedSize size = expectRoundTrip(sample);
  EXPECT_EQ(size.stream, 2048U);
  EXPECT_EQ(size.ancillary, 16U + 512);
}

TEST(Huffman, RoundTripsFibonacciCounts) {
  std::vector<size_t> counts = {1, 1};
  while (counts.size() < 23)
    counts.push_back(counts.end()[-1] + counts.end()[-2]);
  for (size_t elementSize : {1, 2}) {
    Sample sample(Random(6).withCounts(counts, elementSize), elementSize);
    // A chain of one-bit tables would take two entries for each symbol.
    EXPECT_LE(expectRoundTrip(sample).ancillary, 16 + (46 * 2 * elementSize));
  }
}

TEST(Huffman, WordsMayBeLongerThanAnyTableIsWide) {
  std::vector<int64_t> values = {-1};
  for (int symbol = 0; symbol < 17; ++symbol)
    values.insert(values.end(), size_t{1} << symbol, symbol);
  Sample sample(values);
  EXPECT_EQ(build(sample).countBits(Histogram(Sample({-1}).view())), 17U);
  expectRoundTrip(sample);
}

TEST(Huffman, RoundTripsThousandsOfInt16Symbols) {
  Random random(7);
  expectRoundTrip(Sample(random.weights(40000, 4000), 2));
  // One table cannot hold them all, since a leaf spends at most 15 bits.
  EXPECT_EQ(expectRoundTrip(Sample(random.distinct(65536, 2), 2)).stream,
            2U * 65536);
}

TEST(Huffman, ComesCloseToTheEntropyOfWeights) {
  Sample sample(Random(8).weights(100000, 127));
  EncodedSize size = expectRoundTrip(sample);
  double bound = Histogram(sample.view()).getEntropyBits() / 8;
  EXPECT_GE(size.stream, bound);
  EXPECT_LE(size.stream, 1.01 * bound);
  EXPECT_LE(size.ancillary, 16U + (2 * 300));
}

TEST(Huffman, RoundTripsRandomDistributions) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    size_t elementSize = 1 + (seed % 2);
    size_t skew = 1 + random.below(9);
    std::vector<size_t> counts(1 + random.below(size_t{2} << random.below(8)));
    for (size_t &count : counts)
      count = 1 + random.below(size_t{1} << random.below(skew));
    expectRoundTrip(
        Sample(random.withCounts(counts, elementSize), elementSize));
  }
}

// Short streams put every kind of look-ahead next to a word boundary.
TEST(Huffman, RoundTripsShortTensorsUnderAForeignCode) {
  Random random(9);
  std::vector<size_t> counts(200, 1);
  llvm::append_range(counts, std::vector<size_t>{200, 400, 800});
  std::vector<int64_t> pool = random.withCounts(counts, 1);
  HuffmanCode code = build(Sample(pool));
  for (int round = 0; round < 1000; ++round) {
    SCOPED_TRACE(testing::Message() << "round " << round);
    std::vector<int64_t> values(1 + random.below(30));
    for (int64_t &value : values)
      value = pool[random.below(pool.size())];
    expectRoundTrip(Sample(values), code);
  }
}

static unsigned getRootWidth(const HuffmanCode &code) {
  return (code.encodeAncillary()[5] >> 4) + 1;
}

TEST(Huffman, RoundTripsEveryRootWidth) {
  for (size_t elementSize : {1, 2}) {
    std::vector<size_t> counts(200, 1);
    for (size_t count = 200; count < 200 << 9; count *= 2)
      counts.push_back(count);
    Sample sample(Random(10).withCounts(counts, elementSize), elementSize);
    for (unsigned width = 1; width <= HuffmanCode::kMaxWidth; ++width) {
      SCOPED_TRACE(testing::Message() << "width " << width);
      HuffmanCode code(Histogram(sample.view()), width);
      bool isFlat = LinkEstimate(code.encodeAncillary()).count(1, 1) == 0;
      EXPECT_TRUE(getRootWidth(code) >= width || isFlat);
      expectRoundTrip(sample, code);
    }
  }
}

TEST(Huffman, TheRootIsNoWiderThanTheLongestWord) {
  Sample sample({0, 0, 1, 2});
  EXPECT_EQ(getRootWidth(HuffmanCode(Histogram(sample.view()), 12)), 2U);
}

TEST(LinkEstimate, FollowsTheTables) {
  // Words 0, 10 and 11 in two one-bit tables: each second bit costs a link.
  ByteVector tables = {0, 0x88, 1, 0, 5, 0x88, 0xff, 0x88};
  EXPECT_DOUBLE_EQ(LinkEstimate(ancillary(1, 0, 0, tables)).count(100, 700),
                   100);
  EXPECT_EQ(LinkEstimate(build(Sample({0, 0, 1, 2})).encodeAncillary())
                .count(100, 700),
            0);
}

TEST(LinkEstimate, FallsAsTheRootWidens) {
  Sample sample(Random(11).weights(20000, 127));
  auto countLinks = [&](unsigned width) {
    HuffmanCode code(Histogram(sample.view()), width);
    return LinkEstimate(code.encodeAncillary())
        .count(code.encodeStream(sample.view()).size(), 20000);
  };
  EXPECT_GT(countLinks(0), countLinks(8));
  EXPECT_GT(countLinks(8), countLinks(10));
  EXPECT_EQ(countLinks(HuffmanCode::kMaxWidth), 0);
}

TEST(LinkEstimate, TakesAnyBytes) {
  Random random(12);
  for (int round = 0; round < 1000; ++round) {
    ByteVector bytes(random.below(200));
    for (uint8_t &byte : bytes)
      byte = random.below(size_t{2} << random.below(8));
    double links = LinkEstimate(bytes).count(100, 100);
    EXPECT_TRUE(links >= 0 && links < 1e6) << "round " << round;
  }
}
