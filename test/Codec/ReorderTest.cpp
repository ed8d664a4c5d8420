//===- ReorderTest.cpp - Streams in another order, and in parts -----------===//

#include "crimp/Codec/Internal/Reorder.h"

#include "Samples.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "llvm/Support/MathExtras.h"

using namespace crimp;
using namespace crimp::test;
using runtime::DecodeType;

static Sample draw(Random &random, DecodeType type) {
  size_t count = 1 + random.below(9000);
  if (type == DecodeType::Float)
    return {random.weights(count, 600, 0x3c00), 2};
  int reach = 1 + int(random.below(type == DecodeType::Lut ? 7 : 120));
  return {random.weights(count, reach), 1 + random.below(2)};
}

static Encoded encode(const Sample &sample, DecodeType type) {
  return llvm::cantFail(getCodecInfo(type).encode(sample.view(), {4}));
}

namespace {
class EachCodec : public testing::TestWithParam<DecodeType> {};

INSTANTIATE_TEST_SUITE_P(Reorder, EachCodec,
                         testing::Values(DecodeType::Lut, DecodeType::Huffman,
                                         DecodeType::Prune, DecodeType::Float));

TEST_P(EachCodec, EncodesAnotherOrderAlike) {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Sample sample = draw(random, GetParam()), rotated = sample;
    size_t first = random.below(sample.layout.elementCount);
    std::rotate(rotated.bytes.begin(),
                rotated.bytes.begin() +
                    ptrdiff_t(first * sample.layout.elementSize),
                rotated.bytes.end());
    Encoded old = encode(sample, GetParam());
    Encoded alike = llvm::cantFail(
        encodeAlike(old.stream, old.ancillary, sample.view(), rotated.view()));
    EXPECT_TRUE(llvm::cantFail(decode(alike.stream, alike.ancillary,
                                      sample.layout)) == rotated.bytes);
    if (GetParam() == DecodeType::Huffman) {
      EXPECT_EQ(alike.ancillary, old.ancillary);
      EXPECT_LE(alike.stream.size(), old.stream.size() + 4);
    }
  }
}

TEST_P(EachCodec, DecodesInPartsOfWholeGranules) {
  Random random(2);
  for (int trial = 0; trial < 100; ++trial) {
    Sample sample = draw(random, GetParam());
    Encoded encoded = encode(sample, GetParam());
    runtime::Bytes stream{encoded.stream.data(), encoded.stream.size()};
    runtime::Bytes tables{encoded.ancillary.data(), encoded.ancillary.size()};
    size_t granule = runtime::getGranule(tables);
    size_t size = sample.layout.elementSize;

    ByteVector whole;
    runtime::TableCache cache;
    for (runtime::Cursor cursor{sample.layout.elementCount};
         cursor.left != 0;) {
      size_t count = llvm::alignTo(1 + random.below(3000), granule);
      count = std::min(count, cursor.left);
      // A sanitizer knows where each part ends.
      ByteVector part(count * size);
      ASSERT_EQ(runtime::decodePart(stream, tables, {count, size}, cursor,
                                    part.data(), trial % 2 ? &cache : nullptr),
                runtime::DecodeStatus::Ok);
      llvm::append_range(whole, part);
    }
    EXPECT_TRUE(whole == sample.bytes) << trial;
  }
}
} // namespace
