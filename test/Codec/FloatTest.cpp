//===- FloatTest.cpp - The float codec ------------------------------------===//

#include "crimp/Codec/Float.h"
#include "Samples.h"
#include "crimp/Runtime/FloatFormat.h"
#include "llvm/ADT/bit.h"

#include <numeric>

using namespace crimp;
using namespace crimp::test;
using runtime::floats::kBlockSize;

/// Bell-shaped f32 values, cut to their top `bits`, in `elementSize` bytes.
static Sample makeWeights(size_t count, size_t elementSize, unsigned bits) {
  std::vector<int64_t> values = Random(count).weights(count, 1 << 29);
  for (int64_t &value : values) {
    auto pattern = llvm::bit_cast<uint32_t>(float(double(value) / 3e9));
    value = (pattern >> (32 - bits)) << ((8 * elementSize) - bits);
  }
  return {values, elementSize};
}

static Encoded encodeExactly(const Sample &sample) {
  Encoded encoded = encodeFloat(sample.view());
  expectExact(sample, encoded, getFloatSize(sample.view()));
  return encoded;
}

/// A letter for each plane: raw, constant (=) or Huffman-coded.
static std::string getKinds(const Encoded &encoded) {
  std::string kinds;
  for (unsigned plane = 0; plane < encoded.ancillary[6]; ++plane)
    kinds += "r=h?"[(encoded.ancillary[5] >> (2 * plane)) & 3];
  return kinds;
}

static ByteVector floatAncillary(uint8_t kinds, uint8_t elementSize,
                                 const ByteVector &tables) {
  ByteVector bytes = ancillary(128, kinds, elementSize, tables);
  llvm::copy(llvm::StringRef("crmp"), bytes.begin() + 8);
  return bytes;
}

TEST(Float, TheExampleInTheManualDecodes) {
  Sample sample(
      {0x3f80, 0xbfc0, 0x3f00, 0x3f80, 0x4000, 0x3fa0, 0xbf00, 0x3f80, 0xbf80},
      2);
  ByteVector stream = {1,    0,    1,    0,    1,    0,    1,
                       0,    0x00, 0x80, 0xc0, 0x80, 0x00, 0x81,
                       0x00, 0x00, 0x00, 0x40, 0x01, 0x00, 0x01};
  auto decoded =
      decode(stream, floatAncillary(0x02, 2, {0xfe, 0xdc, 0xb0, 0x02, 0x12}),
             sample.layout);
  ASSERT_TRUE(bool(decoded)) << toString(decoded.takeError());
  EXPECT_EQ(*decoded, sample.bytes);
}

TEST(Float, EveryPatternOfSixteenBitsSurvives) {
  std::vector<int64_t> values(1 << 16);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_EQ(getKinds(encodeExactly({values, 2})), "rr");
  values.resize(2 * values.size(), 0x3f80);
  EXPECT_EQ(getKinds(encodeExactly({values, 2})), "hh");
}

TEST(Float, SpecialValuesSurviveAmongWeights) {
  Sample sample = makeWeights(1000, 4, 32);
  Sample special({0, 0x80000000, 1, 0x807fffff, 0x7f800000, 0xff800000,
                  0x7fc00000, 0x7f800001, 0xffffffff, 0xffa5a5a5},
                 4);
  llvm::copy(special.bytes, sample.bytes.begin());
  EXPECT_EQ(getKinds(encodeExactly(sample)), "hrrr");
}

TEST(Float, OnlyPlanesThatGainAreCoded) {
  auto check = [](size_t size, unsigned bits, const char *kinds, double ratio) {
    Sample sample = makeWeights(20000, size, bits);
    Encoded encoded = encodeExactly(sample);
    EXPECT_EQ(getKinds(encoded), kinds);
    EXPECT_LT(encoded.stream.size(), ratio * double(sample.bytes.size()));
  };
  check(2, 16, "hr", 0.67);
  check(4, 32, "hrrr", 0.84);
  // As if widened from bf16, and from f16.
  check(4, 16, "hr==", 0.34);
  check(4, 19, "hrh=", 0.43);
}

TEST(Float, ASmallTensorGains) {
  Sample sample = makeWeights(200, 2, 16);
  EXPECT_LT(getFloatSize(sample.view()).total(), 0.8 * 400);
}

TEST(Float, OneValueNeedsNoStream) {
  Sample sample(std::vector<int64_t>(kBlockSize + 1, 0xbf812345), 4);
  Encoded encoded = encodeFloat(sample.view());
  EXPECT_THAT(encoded.stream, testing::IsEmpty());
  EXPECT_EQ(encoded.ancillary, floatAncillary(0x55, 4, {0x7f, 3, 0x23, 0x45}));
  EXPECT_TRUE(cantFail(decode({}, encoded.ancillary, sample.layout)) ==
              sample.bytes);
}

TEST(Float, BlocksAndLanesMayEndAnywhere) {
  for (size_t base : {size_t{100}, kBlockSize, 2 * kBlockSize})
    for (size_t count = base - 4; count <= base + 24; ++count)
      encodeExactly(makeWeights(count, 2 + (2 * (count % 3 == 0)), 16));
}

TEST(Float, RandomPlanesRoundTrip) {
  Random random(31);
  for (int round = 0; round < 150; ++round) {
    size_t size = 2 << random.below(2);
    std::vector<int64_t> values(1 + random.below(round % 5 ? 600 : 12000));
    for (size_t byte = 0; byte < size; ++byte) {
      // Halving odds would give an unlimited code words that are too long.
      std::vector<int64_t> symbols =
          random.distinct(size_t{1} << random.below(9), 1);
      bool skewed = random.below(2) == 0;
      for (int64_t &value : values) {
        auto draw = uint64_t(random.bits());
        size_t rank = skewed ? llvm::countr_zero(draw) : draw;
        value |= (symbols[rank % symbols.size()] & 0xff) << (8 * byte);
      }
    }
    SCOPED_TRACE(round);
    Sample sample(values, size);
    if (getFloatSize(sample.view()).stream != 0)
      EXPECT_LE(encodeExactly(sample).stream.size(), sample.bytes.size());
  }
}

TEST(Float, BadHeadersAndCodesAreRefused) {
  Sample sample({1, 2, 3, 4}, 2);
  auto expectError = [&](const ByteVector &tables, const char *error) {
    EXPECT_THAT(getError({ByteVector(32), tables}, sample),
                testing::HasSubstr(error));
  };
  expectError(ancillary(128, 0, 2, {}), "codec is unknown");
  expectError(floatAncillary(0, 4, {}), "does not fit");
  expectError(floatAncillary(3, 2, {}), "ancillary data is damaged");
  // Too few words, too many, and one for the value 256.
  expectError(floatAncillary(2, 2, {0x12}), "end of its table");
  expectError(floatAncillary(2, 2, {0x12, 0x10}), "ancillary data is damaged");
  expectError(floatAncillary(2, 2, {0xff, 0xff, 0x11}),
              "ancillary data is damaged");
  // The lanes claim no bytes, but each has a word.
  expectError(floatAncillary(2, 2, {0x11}), "stream is damaged");
}

TEST(Float, EveryTruncationIsRefused) {
  Sample sample = makeWeights(300, 4, 19);
  expectNoPrefixDecodes(sample, encodeExactly(sample));
}

// Buffers have their exact sizes, so that a sanitizer sees any overrun.
TEST(Float, RandomDamageStaysWithinBounds) {
  Random random(32);
  for (const Sample &sample :
       {makeWeights(150, 2, 16), makeWeights(150, 4, 19)}) {
    const Encoded whole = encodeExactly(sample);
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
      auto [stream, tables] = whole;
      ByteVector &bytes = round % 2 ? stream : tables;
      for (int i = 0; i < 2; ++i)
        bytes[random.below(bytes.size())] = uint8_t(random.bits());
      refused += !getError({stream, tables}, sample).empty();
    }
    EXPECT_GT(refused, 500);
  }
}
