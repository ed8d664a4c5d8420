//===- PruneTest.cpp - The prune encoder ----------------------------------===//

#include "crimp/Codec/Prune.h"

#include "Samples.h"

using namespace crimp;
using namespace crimp::test;

TEST(Prune, MasksFromTheTopBit) {
  Encoded encoded = encodePruned(Sample({3, 0, 0, -4, 0, 0, 0, 0, 8}).view());
  EXPECT_EQ(encoded.stream, (ByteVector{0b10010000, 0b10000000}));
  EXPECT_EQ(encoded.ancillary, ancillary(2, 0, 0, {3, 0xfc, 8}));
}

TEST(Prune, DropsEachChannelsZeroPoint) {
  Sample sample({-5, 6, 0, 6});
  sample.layout.zeroPoints = {-5, 6};
  sample.setChannels(2, /*last=*/false);
  EXPECT_EQ(encodePruned(sample.view()).stream, ByteVector{0b0110'0000});
  sample.setChannels(2, /*last=*/true);
  Encoded encoded = encodePruned(sample.view());
  EXPECT_EQ(encoded.stream, ByteVector{0b0010'0000});
  EXPECT_EQ(encoded.ancillary, ancillary(2, 0, 0, {0}));
}

TEST(Prune, KeepsNegativeZero) {
  Encoded encoded = encodePruned(Sample({0, 0x80000000}, 4).view());
  EXPECT_EQ(encoded.stream, ByteVector{0b01'000000});
  EXPECT_EQ(encoded.ancillary, ancillary(2, 0, 0, {0, 0, 0, 0x80}));
}

TEST(Prune, RoundTripsEverySizeAndDensity) {
  Random random(3);
  for (size_t elementSize : {1, 2, 4, 8}) {
    for (size_t count : {1, 7, 8, 9, 501}) {
      for (size_t percent : {0, 10, 50, 100}) {
        SCOPED_TRACE(testing::Message() << count << " x " << elementSize
                                        << " bytes, " << percent << "% kept");
        std::vector<int64_t> values(count);
        for (int64_t &value : values)
          value = random.below(100) < percent ? random.bits() | 1 : 0;
        Sample sample(values, elementSize);
        EncodedSize size = getPrunedSize(sample.view());
        EXPECT_EQ(size.ancillary,
                  16 + (elementSize * (count - llvm::count(values, 0))));
        expectExact(sample, encodePruned(sample.view()), size);
      }
    }
  }
}

TEST(Prune, RoundTripsZeroPointsOnEitherAxis) {
  Random random(4);
  for (size_t channels : {1, 2, 7}) {
    for (bool last : {false, true}) {
      SCOPED_TRACE(testing::Message() << channels << " channels " << last);
      Sample sample(random.weights(channels * 45, 2));
      sample.setChannels(channels, last);
      for (int64_t zeroPoint : random.weights(channels, 1, -1))
        sample.layout.zeroPoints.push_back(int8_t(zeroPoint));
      expectExact(sample, encodePruned(sample.view()),
                  getPrunedSize(sample.view()));
    }
  }
}
