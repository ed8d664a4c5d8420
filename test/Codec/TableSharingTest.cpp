//===- TableSharingTest.cpp - Grouping tensors under common codes ---------===//

#include "crimp/Codec/TableSharing.h"

#include "Samples.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace crimp;
using namespace crimp::test;
using testing::SizeIs;
using testing::UnorderedElementsAre;

using Groups = std::vector<std::vector<size_t>>;

/// Groups the samples, and checks that each is in one group whose code serves
/// it, and that sharing costs nothing.
static Groups share(const std::vector<Sample> &samples, size_t overhead = 56) {
  auto histograms = llvm::map_to_vector(
      samples, [](const Sample &sample) { return Histogram(sample.view()); });
  auto pointers = llvm::map_to_vector(
      histograms, [](const Histogram &histogram) { return &histogram; });

  Groups groups;
  std::vector<int> uses(samples.size());
  uint64_t sharedBits = 0;
  for (const auto &[code, sum, members] : shareTables(pointers, overhead)) {
    groups.push_back(members);
    sharedBits += 8 * (code.getAncillarySize() + overhead);
    for (size_t member : members) {
      ++uses[member];
      TensorView view = samples[member].view();
      uint64_t bits = code.countBits(histograms[member]).value();
      sharedBits += bits;
      expectExact(samples[member],
                  {code.encodeStream(view), code.encodeAncillary()},
                  {code.getStreamSize(view, bits), code.getAncillarySize()});
    }
  }
  EXPECT_THAT(uses, testing::Each(1));

  uint64_t separateBits = 0;
  for (const Histogram &histogram : histograms) {
    HuffmanCode code(histogram);
    separateBits += (8 * (code.getAncillarySize() + overhead)) +
                    code.countBits(histogram).value();
  }
  EXPECT_LE(sharedBits, separateBits);
  return groups;
}

TEST(TableSharing, NoTensorsNeedNoCodes) { EXPECT_THAT(share({}), SizeIs(0)); }

TEST(TableSharing, LikeTensorsShareAndUnlikeOnesDoNot) {
  Random random(10);
  Groups groups = share({random.weights(4000, 120), random.weights(4000, 3),
                         random.weights(4000, 120), random.weights(4000, 3),
                         random.weights(4000, 120)});
  EXPECT_THAT(groups, UnorderedElementsAre(UnorderedElementsAre(0, 2, 4),
                                           UnorderedElementsAre(1, 3)));
}

TEST(TableSharing, ElementSizesNeverShare) {
  std::vector<int64_t> values = Random(11).weights(300, 20, 20);
  EXPECT_THAT(share({{values, 1}, {values, 2}, {values, 1}, {values, 2}}),
              UnorderedElementsAre(UnorderedElementsAre(0, 2),
                                   UnorderedElementsAre(1, 3)));
}

TEST(TableSharing, TheOverheadOfATableCounts) {
  // With no value in common, one code costs a bit more for each element.
  Random random(12);
  std::vector<Sample> samples = {random.weights(2000, 4, -50),
                                 random.weights(2000, 4, 50)};
  EXPECT_THAT(share(samples, 0), SizeIs(2));
  EXPECT_THAT(share(samples, 1000), SizeIs(1));
}

TEST(TableSharing, ManyTensorsNeedFewCodes) {
  Random random(13);
  std::vector<Sample> samples;
  samples.reserve(150);
  while (samples.size() < 150)
    samples.emplace_back(
        random.weights(1 + random.below(400), int(random.below(60))));
  Groups groups = share(samples);
  EXPECT_LE(groups.size(), 20U);
  EXPECT_EQ(share(samples), groups);
}
