//===- PlacementTest.cpp - Offsets from constraints, and back -------------===//

#include "crimp/Layout/Placement.h"

#include "gtest/gtest.h"

#include <random>

using namespace crimp;

TEST(Placement, MeetsEveryAlignmentFromTheStartOfTheFile) {
  std::vector<Placed> placed =
      llvm::cantFail(place({{10, {128}}, {0, {4096}}, {5, {48, 32}}}, 100));
  EXPECT_EQ(placed[0].offset, 128U);
  EXPECT_EQ(placed[1].offset, 138U);
  EXPECT_EQ(placed[2].offset, 192U);
}

TEST(Placement, RefusesAlignmentsWithNoReasonableCommonMultiple) {
  EXPECT_TRUE(llvm::errorToBool(place({{1, {65537, 65536}}}, 0).takeError()));
  EXPECT_TRUE(llvm::errorToBool(place({{1, {0}}}, 0).takeError()));
}

TEST(Placement, FindsOneBlockThatAskedForMore) {
  InferredAlignments inferred =
      inferAlignments({{384, 10}, {4096, 10}, {4224, 10}}, 300);
  EXPECT_EQ(inferred.common, 128U);
  EXPECT_EQ(inferred.own[1], 4096U);
}

TEST(Placement, TrustsHugePagesOncePaddingShowsThem) {
  constexpr uint64_t mebibyte = 1 << 20;
  InferredAlignments inferred =
      inferAlignments({{2 * mebibyte, 10},
                       {(2 * mebibyte) + 128, mebibyte},
                       {4 * mebibyte, 10}},
                      300);
  EXPECT_EQ(inferred.own[2], 2 * mebibyte);
}

TEST(Placement, FindsAnAlignmentThatIsNoPowerOfTwo) {
  EXPECT_EQ(inferAlignments({{336, 10}, {384, 10}, {432, 10}}, 300).common,
            48U);
}

TEST(Placement, InferredAlignmentsGiveTheSameOffsets) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  constexpr std::array<uint64_t, 6> choices = {1, 16, 48, 128, 4096, 16384};
  for (int trial = 0; trial < 2000; ++trial) {
    uint64_t common = choices[random() % choices.size()];
    std::vector<Request> requests(1 + (random() % 6));
    for (Request &request : requests)
      request = {random() % 3000,
                 {common, random() % 4 ? 1 : uint64_t{1} << (random() % 15)}};
    uint64_t start = 8 + (random() % 2000);
    std::vector<Placed> first = llvm::cantFail(place(requests, start));

    InferredAlignments inferred = inferAlignments(first, start);
    for (size_t i = 0; i < requests.size(); ++i)
      requests[i].alignments = {std::max<uint64_t>(inferred.common, 1),
                                inferred.own[i]};
    std::vector<Placed> second = llvm::cantFail(place(requests, start));
    for (size_t i = 0; i < requests.size(); ++i)
      ASSERT_EQ(first[i].offset, second[i].offset) << "trial " << trial;
  }
}
