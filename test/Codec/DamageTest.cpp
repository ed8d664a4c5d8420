//===- DamageTest.cpp - Decoding what was encoded and then damaged --------===//

#include "Samples.h"
#include "crimp/Codec/Huffman.h"
#include "crimp/Codec/Lut.h"
#include "crimp/Codec/Prune.h"

using namespace crimp;
using namespace crimp::test;

/// One encoding for each codec, each of which reads its whole table.
static std::vector<Encoded> encodeAll(const Sample &sample) {
  TensorView view = sample.view();
  LutCode lut = llvm::cantFail(LutCode::build(view, /*perChannel=*/false));
  HuffmanCode huffman((Histogram(view)));
  return {lut.encode(lut.getMinWidth()),
          encodePruned(view),
          {huffman.encodeStream(view), huffman.encodeAncillary()}};
}

static bool decodes(const Encoded &encoded, const Sample &sample) {
  auto decoded = decode(encoded.stream, encoded.ancillary, sample.layout);
  return !llvm::errorToBool(decoded.takeError());
}

/// Copies, so that a sanitizer sees any read past the new end.
static ByteVector takeFront(const ByteVector &bytes, size_t size) {
  return llvm::ArrayRef(bytes).take_front(size).vec();
}

TEST(Damage, EveryTruncationIsRefused) {
  for (size_t elementSize : {1, 2}) {
    Sample sample(Random(14).weights(400, 12), elementSize);
    for (const Encoded &whole : encodeAll(sample)) {
      const auto &[stream, tables] = whole;
      SCOPED_TRACE(testing::Message() << "codec " << int(tables[0]));
      ASSERT_TRUE(decodes(whole, sample));
      for (size_t size = 0; size < stream.size(); ++size)
        EXPECT_FALSE(decodes({takeFront(stream, size), tables}, sample));
      for (size_t size = 0; size < tables.size(); ++size)
        EXPECT_FALSE(decodes({stream, takeFront(tables, size)}, sample));
    }
  }
}

// The format has no checksum, so some damage must decode, to other values.
TEST(Damage, RandomDamageStaysWithinBounds) {
  constexpr size_t guardSize = 16;
  Random random(15);
  for (size_t elementSize : {1, 2}) {
    Sample sample(random.weights(120, 12), elementSize);
    sample.setChannels(4, /*last=*/elementSize == 2);
    for (const Encoded &whole : encodeAll(sample)) {
      int refused = 0;
      for (int round = 0; round < 2000; ++round) {
        auto [stream, tables] = whole;
        for (ByteVector *bytes : {&stream, &tables, &tables})
          (*bytes)[random.below(bytes->size())] = uint8_t(random.bits());

        ByteVector output(sample.bytes.size() + guardSize, 0xa5);
        runtime::DecodeStatus status = runtime::decode(
            {stream.data(), stream.size()}, {tables.data(), tables.size()},
            sample.layout.forRuntime(), output.data());
        refused += status != runtime::DecodeStatus::Ok;
        ASSERT_THAT(llvm::ArrayRef(output).take_back(guardSize),
                    testing::Each(0xa5));
      }
      EXPECT_GT(refused, 0);
    }
  }
}

TEST(Damage, AnAbsurdLayoutIsRefusedBeforeAllocating) {
  Sample sample({7, 7});
  Encoded oneSymbol = encodeAll(sample).back();
  auto getError = [&](size_t count, size_t size) {
    sample.layout.elementCount = count;
    sample.layout.elementSize = size;
    return toString(decode(oneSymbol.stream, oneSymbol.ancillary, sample.layout)
                        .takeError());
  };
  EXPECT_EQ(getError(size_t{1} << 31, 1), "it would decode to 2 GiB or more");
  EXPECT_EQ(getError(size_t{1} << 63, 2), "it would decode to 2 GiB or more");
  EXPECT_THAT(getError(2, 0), testing::HasSubstr("does not fit"));
}
