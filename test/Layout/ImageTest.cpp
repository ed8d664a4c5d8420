//===- ImageTest.cpp - A file as a list of references ---------------------===//

#include "crimp/Layout/Image.h"

#include "llvm/Support/raw_ostream.h"
#include "gtest/gtest.h"

using namespace crimp;

using ByteVector = std::vector<uint8_t>;

static ByteVector write(const Image &image) {
  std::string text;
  llvm::raw_string_ostream os(text);
  image.write(os);
  return {text.begin(), text.end()};
}

TEST(Image, KeepsPiecesInOrder) {
  ByteVector weights = {1, 2, 3};
  Image image;
  image.appendOwned({9});
  image.padTo(4);
  image.appendReference(weights);
  image.appendOwned({});
  image.padTo(7);
  image.padTo(8);

  ByteVector expected = {9, 0, 0, 0, 1, 2, 3, 0};
  EXPECT_EQ(image.size(), 8U);
  EXPECT_EQ(image.flatten(), expected);
  EXPECT_EQ(write(image), expected);
}

TEST(Image, DoesNotCopyReferences) {
  ByteVector weights = {1};
  Image image;
  image.appendReference(weights);
  weights[0] = 2;
  EXPECT_EQ(image.flatten(), ByteVector{2});
}

TEST(Image, OwnedBytesSurviveGrowthAndMoves) {
  ByteVector expected;
  Image moved;
  {
    Image image;
    for (uint8_t byte = 0; byte < 200; ++byte) {
      image.appendOwned({byte});
      expected.push_back(byte);
    }
    moved = std::move(image);
  }
  EXPECT_EQ(moved.flatten(), expected);
}

TEST(Image, WritesPiecesLargerThanAChunk) {
  constexpr size_t size = (size_t{8} << 20) + 5;
  ByteVector weights(size, 1);
  weights.back() = 2;
  Image image;
  image.appendReference(weights);
  image.padTo(2 * size);

  ByteVector expected = weights;
  expected.resize(2 * size);
  EXPECT_TRUE(write(image) == expected);
}
