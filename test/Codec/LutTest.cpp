//===- LutTest.cpp - The LUT encoder --------------------------------------===//

#include "crimp/Codec/Lut.h"

#include "Samples.h"

using namespace crimp;
using namespace crimp::test;

static LutCode build(const Sample &sample, bool perChannel) {
  return llvm::cantFail(LutCode::build(sample.view(), perChannel));
}

TEST(Lut, PacksIndicesFromTheTopBit) {
  Sample sample({9, 2, -1, 4, 9});
  LutCode code = build(sample, false);
  EXPECT_EQ(code.getValueCount(), 4U);
  EXPECT_EQ(code.getMinWidth(), 2U);
  EXPECT_EQ(code.encode(2).stream, (ByteVector{0b10'00'11'01, 0b10'000000}));
  EXPECT_EQ(code.encode(2).ancillary, ancillary(0, 0xf2, 4, {2, 4, 9, 0xff}));
  EXPECT_EQ(code.encode(3).stream, (ByteVector{0b010'000'01, 0b1'001'010'0}));
}

TEST(Lut, WritesWideValuesLittleEndian) {
  Sample sample({0x0102, 0x0a0b, 0x0102}, 2);
  Encoded encoded = build(sample, false).encode(1);
  EXPECT_EQ(encoded.stream, ByteVector{0b010'00000});
  EXPECT_EQ(encoded.ancillary, ancillary(0, 0xf1, 2, {2, 1, 0x0b, 0x0a}));
}

TEST(Lut, PadsEachChannelsTableToTheLongest) {
  Sample sample({1, 7, 2, 7, 7, 7});
  sample.setChannels(2, /*last=*/false);
  EXPECT_EQ(build(sample, true).encode(2).ancillary,
            ancillary(0, 0x02, 3, {1, 2, 7, 7, 0, 0}));
  sample.setChannels(3, /*last=*/true);
  Encoded encoded = build(sample, true).encode(1);
  EXPECT_EQ(encoded.stream, ByteVector{0b000'101'00});
  EXPECT_EQ(encoded.ancillary, ancillary(0, 0x31, 2, {1, 7, 7, 0, 2, 7}));
}

TEST(Lut, ChannelsShareATableThroughAZeroStride) {
  Sample sample({1, 7, 7, 1});
  sample.setChannels(2, /*last=*/false);
  EXPECT_EQ(build(sample, false).encode(1).ancillary,
            ancillary(0, 0xf1, 0, {1, 7}));
}

TEST(Lut, KeepsSignedZerosAndNaNsApart) {
  Sample sample({0, 0x80000000, 0x7fc00000, 0x7fc00001, 0}, 4);
  LutCode code = build(sample, false);
  EXPECT_EQ(code.getValueCount(), 4U);
  expectExact(sample, code.encode(2), code.getSize(2));
}

TEST(Lut, FindsTheNarrowestWidth) {
  for (auto [count, width] :
       {std::pair{1, 1U}, {2, 1U}, {3, 2U}, {64, 6U}, {65, 7U}, {128, 7U}}) {
    Sample sample(Random(1).distinct(count, 1));
    EXPECT_EQ(build(sample, false).getMinWidth(), width) << count << " values";
  }
}

TEST(Lut, SaysWhyItDoesNotApply) {
  Sample sample(Random(1).distinct(258, 2), 2);
  sample.setChannels(2, /*last=*/false);
  EXPECT_EQ(toString(LutCode::build(sample.view(), false).takeError()),
            "it has more than 128 distinct values");
  EXPECT_EQ(toString(LutCode::build(sample.view(), true).takeError()),
            "a channel has more than 128 distinct values");
  sample.setChannels(3, /*last=*/true);
  EXPECT_EQ(build(sample, true).getValueCount(), 86U);
}

/// Every channel holds all of its `2^width` values, and some of them again.
static Sample makeClustered(Random &random, unsigned width, size_t elementSize,
                            size_t channels, bool last, bool perChannel) {
  size_t valueCount = size_t{1} << width;
  size_t run = valueCount + random.below(40);
  std::vector<int64_t> values(channels * run);
  std::vector<int64_t> table;
  for (size_t channel = 0; channel < channels; ++channel) {
    if (perChannel || table.empty())
      table = random.distinct(valueCount, elementSize);
    for (size_t i = 0; i < run; ++i)
      values[last ? (i * channels) + channel : (channel * run) + i] =
          table[i < valueCount ? i : random.below(valueCount)];
  }
  Sample sample(values, elementSize);
  sample.setChannels(channels, last);
  return sample;
}

namespace {
/// Element size, channel count, whether the axis is last, a table per channel.
using LutRoundTrip = testing::TestWithParam<std::tuple<int, int, bool, bool>>;
} // namespace

TEST_P(LutRoundTrip, AtEveryWidth) {
  auto [elementSize, channels, last, perChannel] = GetParam();
  Random random(2);
  for (unsigned needed = 1; needed <= LutCode::kMaxWidth; ++needed) {
    Sample sample =
        makeClustered(random, needed, elementSize, channels, last, perChannel);
    LutCode code = build(sample, perChannel);
    ASSERT_EQ(code.getMinWidth(), needed);
    for (unsigned width = needed; width <= LutCode::kMaxWidth; ++width) {
      SCOPED_TRACE(testing::Message() << needed << " bits in " << width);
      expectExact(sample, code.encode(width), code.getSize(width));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Lut, LutRoundTrip,
                         testing::Combine(testing::Values(1, 2, 4, 8),
                                          testing::Values(1, 3, 40),
                                          testing::Bool(), testing::Bool()));
