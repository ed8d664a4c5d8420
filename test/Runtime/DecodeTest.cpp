//===- DecodeTest.cpp - The decoders, on bytes that no encoder wrote ------===//

#include "crimp/Runtime/Decode.h"

#include "gtest/gtest.h"

#include <variant>
#include <vector>

using namespace crimp::runtime;

using ByteVector = std::vector<uint8_t>;
using Result = std::variant<ByteVector, DecodeStatus>;

constexpr uint8_t kLut = 0;
constexpr uint8_t kHuffman = 1;
constexpr uint8_t kPrune = 2;

static ByteVector ancillary(uint8_t codec, uint8_t parameters, uint8_t stride,
                            ByteVector tables) {
  tables.insert(tables.begin(), {codec, 1, 0, 0, 1, parameters, stride, 0, 0, 0,
                                 0, 0, 0, 0, 0, 0});
  return tables;
}

static Result run(const ByteVector &stream, const ByteVector &tables,
                  const TensorLayout &layout) {
  ByteVector output(layout.elementCount * layout.elementSize);
  DecodeStatus status =
      decode({stream.data(), stream.size()}, {tables.data(), tables.size()},
             layout, output.data());
  return status == DecodeStatus::Ok ? Result(output) : Result(status);
}

static Result yields(const ByteVector &bytes) { return bytes; }
static Result fails(DecodeStatus status) { return status; }

TEST(Decode, ChecksTheHeader) {
  const ByteVector good = ancillary(kLut, 1, 2, {5, 6});
  auto runWith = [&](size_t offset, uint8_t value) {
    ByteVector tables = good;
    tables[offset] = value;
    return run({0x80}, tables, {2});
  };
  EXPECT_EQ(runWith(15, 0xff), yields({6, 5}));
  EXPECT_EQ(runWith(0, 3), fails(DecodeStatus::UnknownCodec));
  EXPECT_EQ(runWith(1, 2), fails(DecodeStatus::BadHeader));
  EXPECT_EQ(runWith(4, 0), fails(DecodeStatus::BadHeader));
  EXPECT_EQ(runWith(5, 0), fails(DecodeStatus::BadHeader));
  EXPECT_EQ(run({0x80}, {good.begin(), good.begin() + 15}, {2}),
            fails(DecodeStatus::BadHeader));
}

TEST(Decode, ChecksTheLayout) {
  ByteVector tables = ancillary(kLut, 1, 0, ByteVector(16));
  EXPECT_EQ(run({0}, tables, {4, 1, 0}), fails(DecodeStatus::BadLayout));
  EXPECT_EQ(run({0}, tables, {4, 1, 3}), fails(DecodeStatus::BadLayout));
  EXPECT_EQ(run({0}, tables, {4, 3}), fails(DecodeStatus::BadLayout));
}

TEST(DecodeLut, IndicesCrossByteBoundaries) {
  ByteVector tables = ancillary(kLut, 3, 6, {10, 11, 12, 13, 14, 15});
  EXPECT_EQ(run({0b101'000'01, 0b1'100'0000}, tables, {4}),
            yields({15, 10, 13, 14}));
}

TEST(DecodeLut, EachChannelHasItsTable) {
  ByteVector stream = {0b0110'0000};
  ByteVector tables = ancillary(kLut, 1, 2, {10, 11, 20, 21});
  EXPECT_EQ(run(stream, tables, {4, 1, 2, false}), yields({10, 11, 21, 20}));
  EXPECT_EQ(run(stream, tables, {4, 1, 2, true}), yields({10, 21, 11, 20}));
  EXPECT_EQ(run(stream, ancillary(kLut, 1, 0, {10, 11}), {4, 1, 2, true}),
            yields({10, 11, 11, 10}));
}

TEST(DecodeLut, TheStrideCountsElements) {
  EXPECT_EQ(run({0}, ancillary(kLut, 1, 1, {1, 2, 3, 4}), {2, 2, 2}),
            yields({1, 2, 3, 4}));
}

TEST(DecodeLut, StopsAtEitherEnd) {
  ByteVector tables = ancillary(kLut, 2, 3, {1, 2, 3});
  EXPECT_EQ(run({0}, tables, {5}), fails(DecodeStatus::StreamTooShort));
  EXPECT_EQ(run({0b11'000000}, tables, {1}),
            fails(DecodeStatus::TableTooShort));
  EXPECT_EQ(run({0}, tables, {2, 1, 2}), fails(DecodeStatus::TableTooShort));
  EXPECT_EQ(run({0}, tables, {1, 4}), fails(DecodeStatus::TableTooShort));
}

TEST(DecodePrune, FillsGapsWithZeroPoints) {
  const int8_t zeroPoints[] = {-1, 9};
  ByteVector stream = {0b0100'0000};
  ByteVector tables = ancillary(kPrune, 0, 0, {5});
  EXPECT_EQ(run(stream, tables, {4}), yields({0, 5, 0, 0}));
  EXPECT_EQ(run(stream, tables, {4, 1, 2, false, zeroPoints}),
            yields({0xff, 5, 9, 9}));
  EXPECT_EQ(run(stream, tables, {4, 1, 2, true, zeroPoints}),
            yields({0xff, 5, 0xff, 9}));
  EXPECT_EQ(run(stream, tables, {4, 2, 2, true, zeroPoints}),
            fails(DecodeStatus::BadLayout));
}

TEST(DecodePrune, StopsAtEitherEnd) {
  ByteVector tables = ancillary(kPrune, 0, 0, {5, 6, 7});
  EXPECT_EQ(run({0}, tables, {9}), fails(DecodeStatus::StreamTooShort));
  EXPECT_EQ(run({0xf0}, tables, {4}), fails(DecodeStatus::TableTooShort));
  EXPECT_EQ(run({0xc0}, tables, {2, 2}), fails(DecodeStatus::TableTooShort));
}

TEST(DecodeHuffman, LinksAreRelativeAndLeavesGiveBitsBack) {
  ByteVector tables = ancillary(kHuffman, 0x00, 0,
                                {
                                    1,
                                    0x88, // 0
                                    1,
                                    0x08, // 1: link to two more bits
                                    2,
                                    0x88, // 10
                                    2,
                                    0x88, // 10
                                    3,
                                    0x90, // 110
                                    4,
                                    0x90, // 111
                                });
  EXPECT_EQ(run({0b111'10'0'11, 0b0'10'00000, 0, 0}, tables, {5}),
            yields({4, 2, 1, 3, 2}));
}

TEST(DecodeHuffman, EntrySizeMustFitTheElement) {
  ByteVector stream = {0x80, 0, 0, 0};
  ByteVector wide = ancillary(kHuffman, 1, 0, {1, 2, 0, 0x88, 3, 4, 0, 0x88});
  EXPECT_EQ(run(stream, wide, {2, 1}), yields({3, 1}));
  EXPECT_EQ(run(stream, wide, {2, 2}), yields({3, 4, 1, 2}));
  EXPECT_EQ(run(stream, wide, {2, 4}), fails(DecodeStatus::BadLayout));
  EXPECT_EQ(run(stream, ancillary(kHuffman, 0, 0, {1, 0x88, 2, 0x88}), {2, 2}),
            fails(DecodeStatus::BadLayout));
}

TEST(DecodeHuffman, NeedsWholeWordsForItsLookAhead) {
  ByteVector tables =
      ancillary(kHuffman, 0x10, 0, {7, 0x88, 7, 0x88, 8, 0x88, 8, 0x88});
  EXPECT_EQ(run(ByteVector(4), tables, {31}), yields(ByteVector(31, 7)));
  EXPECT_EQ(run(ByteVector(7), tables, {32}),
            fails(DecodeStatus::StreamTooShort));
  EXPECT_EQ(run(ByteVector(8), tables, {32}), yields(ByteVector(32, 7)));
}

TEST(DecodeHuffman, RefusesDamagedEntries) {
  auto runEntry = [](uint8_t low, uint8_t high) {
    return run(ByteVector(4), ancillary(kHuffman, 0, 0, {low, high, 1, 0x88}),
               {1});
  };
  // A link past the end, a link to itself, and a leaf that spends unread bits.
  EXPECT_EQ(runEntry(2, 0x00), fails(DecodeStatus::TableTooShort));
  EXPECT_EQ(runEntry(0, 0x00), fails(DecodeStatus::StreamTooShort));
  EXPECT_EQ(runEntry(5, 0x90), fails(DecodeStatus::BadHeader));
}
