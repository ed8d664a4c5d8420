//===- FixedWidthTest.cpp - Rows of packed fields -------------------------===//

#include "Samples.h"
#include "crimp/Codec/Internal/CodecInfo.h"

using namespace crimp;
using namespace crimp::test;
using testing::HasSubstr;

/// Where the first row's record lies in the ancillary data.
constexpr size_t kBase = 16;
constexpr size_t kWidth = 17;
constexpr size_t kCount = 18;
constexpr size_t kFirstSkip = 19;

static Encoded encodeExactly(const Sample &sample) {
  Encoded encoded = llvm::cantFail(kFixedWidthCodec.encode(sample.view(), {}));
  expectExact(sample, encoded,
              llvm::cantFail(kFixedWidthCodec.measure(sample.view(), {})));
  return encoded;
}

/// The example of docs/formats.md.
static Sample makeExample() {
  std::vector<int64_t> values(32, -9);
  for (int64_t index = 0; index < 31; ++index)
    values[index] = index % 8;
  return {values};
}

/// Rows of every spread and centre, in which a few weights lie anywhere.
static Sample makeRows(Random &random, size_t rows, size_t length) {
  std::vector<int64_t> values;
  for (size_t row = 0; row < rows; ++row) {
    std::vector<int64_t> weights = random.weights(
        length, (1 << random.below(8)) - 1, int(random.below(256)));
    for (size_t count = random.below(4); count != 0; --count)
      weights[random.below(length)] = random.bits();
    llvm::append_range(values, weights);
  }
  Sample sample(values);
  sample.setChannels(rows, /*last=*/false);
  return sample;
}

TEST(FixedWidth, WritesTheDocumentedBytes) {
  Encoded encoded = encodeExactly(makeExample());
  EXPECT_EQ(encoded.stream, ByteVector({0x08, 0x0b, 0x9a, 0x2f, 0xb1, 0x88,
                                        0xfb, 0xda, 0x8a, 0xb0, 0xae, 0xf9}));
  EXPECT_EQ(encoded.ancillary,
            ByteVector({129, 1, 0, 0, 1, 0, 0, 0, 'c', 'r', 'm',
                        'p', 0, 0, 0, 0, 0, 3, 1, 31,  0xfe}));
}

TEST(FixedWidth, RandomRowsRoundTrip) {
  Random random(31);
  for (size_t length : {1, 2, 31, 32, 33, 64, 100, 257, 1000}) {
    SCOPED_TRACE(testing::Message() << "length " << length);
    for (int round = 0; round < 20; ++round)
      encodeExactly(makeRows(random, 1 + random.below(5), length));
  }
}

TEST(FixedWidth, ARowTakesTheWidthOfItsRange) {
  Random random(32);
  for (unsigned width = 2; width <= 8; ++width) {
    for (int base : {-128, -(1 << width) / 2, 128 - (1 << width)}) {
      std::vector<int64_t> values(1024);
      for (int64_t &value : values)
        value = base + int64_t(random.below(size_t{1} << width));
      Encoded encoded = encodeExactly({values});
      EXPECT_EQ(int8_t(encoded.ancillary[kBase]), base);
      EXPECT_EQ(encoded.ancillary[kWidth], width);
      EXPECT_EQ(encoded.ancillary[kCount], 0);
      EXPECT_EQ(encoded.stream.size(), 128 * width);
    }
  }
}

TEST(FixedWidth, DistantExceptionsAreBridged) {
  for (size_t index : {0, 255, 256, 510, 511, 999}) {
    std::vector<int64_t> values(1000, 127);
    values[index] = -128;
    Encoded encoded = encodeExactly({values});
    EXPECT_EQ(encoded.ancillary[kWidth], 2);
    EXPECT_EQ(encoded.ancillary[kCount],
              std::max<size_t>(1, (index + 254) / 255));
  }
}

TEST(FixedWidth, ARowWidensRatherThanOverflowItsCount) {
  for (size_t outliers : {255, 256}) {
    std::vector<int64_t> values(20000, 0);
    std::fill_n(values.begin(), outliers, 100);
    EXPECT_EQ(encodeExactly({values}).ancillary[kWidth],
              outliers == 255 ? 2 : 7);
  }
  // The one outlier is cheap, but not the bridge to it.
  std::vector<int64_t> values(70000, 0);
  values.back() = 100;
  EXPECT_EQ(encodeExactly({values}).ancillary[kWidth], 7);
}

TEST(FixedWidth, TakesOnlyRowsOfBytes) {
  EXPECT_EQ(kFixedWidthCodec.whyNotFor({ElementKind::Integer, 8}), nullptr);
  EXPECT_NE(kFixedWidthCodec.whyNotFor({ElementKind::Integer, 16}), nullptr);
  EXPECT_NE(kFixedWidthCodec.whyNotFor({ElementKind::Float, 8}), nullptr);

  Sample sample = makeExample();
  Encoded encoded = encodeExactly(sample);
  sample.setChannels(2, /*last=*/true);
  EXPECT_EQ(toString(kFixedWidthCodec.encode(sample.view(), {}).takeError()),
            "its channels are not rows");
  EXPECT_THAT(getError(encoded, sample), HasSubstr("does not fit"));
  for (size_t rows : {0, 5}) {
    sample.setChannels(rows, /*last=*/false);
    EXPECT_THAT(getError(encoded, sample), HasSubstr("does not fit"));
  }
}

TEST(FixedWidth, EveryTruncationIsRefused) {
  Random random(33);
  Sample sample = makeRows(random, 4, 70);
  expectNoPrefixDecodes(sample, encodeExactly(sample));
}

TEST(FixedWidth, DamagedRecordsAreRefused) {
  Sample sample = makeExample();
  auto getErrorWith = [&](size_t offset, uint8_t byte) {
    Encoded encoded = encodeExactly(sample);
    encoded.ancillary[offset] = byte;
    return getError(encoded, sample);
  };
  EXPECT_THAT(getErrorWith(1, 2), HasSubstr("unknown version"));
  EXPECT_THAT(getErrorWith(4, 2), HasSubstr("unknown version"));
  // Without the signature, it is someone else's codec of the same number.
  EXPECT_EQ(getErrorWith(8, 0), "the codec is unknown");
  for (uint8_t width : {0, 1, 9, 255})
    EXPECT_THAT(getErrorWith(kWidth, width), HasSubstr("is damaged"));
  EXPECT_EQ(getErrorWith(kWidth, 4), "the stream ends too early");
  EXPECT_THAT(getErrorWith(kCount, 2), HasSubstr("past the end"));
  EXPECT_EQ(getErrorWith(kFirstSkip, 32), "the stream is damaged");
}

// The format has no checksum, so some damage must decode, to other values.
TEST(FixedWidth, RandomDamageStaysWithinBounds) {
  Random random(34);
  Sample sample = makeRows(random, 4, 70);
  const Encoded whole = encodeExactly(sample);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    auto [stream, tables] = whole;
    for (ByteVector *bytes : {&stream, &tables, &tables})
      (*bytes)[random.below(bytes->size())] = uint8_t(random.bits());
    auto decoded = decode(stream, tables, sample.layout);
    if (decoded)
      ASSERT_EQ(decoded->size(), sample.bytes.size());
    else
      refused += llvm::errorToBool(decoded.takeError());
  }
  EXPECT_GT(refused, 0);
}
