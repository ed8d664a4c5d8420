//===- NpyTest.cpp - NumPy's array files ----------------------------------===//

#include "crimp/Host/Npy.h"

#include "gmock/gmock.h"

using namespace crimp;
using testing::ElementsAre;
using testing::HasSubstr;

static std::string makeFile(const std::string &header,
                            const std::string &data) {
  return std::string("\x93NUMPY\1\0", 8) + char(header.size()) + '\0' + header +
         data;
}

static std::string getError(const std::string &file) {
  llvm::Expected<Array> array = parseNpy(file);
  return array ? "" : toString(array.takeError());
}

TEST(Npy, ReadsWhatItWrites) {
  Array written{{'i', 2, {2, 1}}, {1, 0, 0xFE, 0xFF}};
  std::string file;
  llvm::raw_string_ostream os(file);
  writeNpy(os, written);
  Array read = llvm::cantFail(parseNpy(file));
  EXPECT_EQ(read.type.describe(), "int16[2, 1]");
  EXPECT_EQ(read.getNumber(1), -2);
  for (size_t size = 0; size < file.size(); ++size)
    EXPECT_NE(getError(file.substr(0, size)), "") << size;
}

TEST(Npy, ReordersColumnMajorAndBigEndianElements) {
  Array array = llvm::cantFail(parseNpy(
      makeFile("{'descr': '>u2', 'fortran_order': True, 'shape': (2, 3), }",
               std::string("\0\1\0\4\0\2\0\5\0\3\0\6", 12))));
  EXPECT_THAT(array.bytes, ElementsAre(1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0));
}

TEST(Npy, RefusesObjectsAndSizesThatWrapAround) {
  EXPECT_THAT(getError(makeFile(
                  "{'descr': '|O', 'fortran_order': False, 'shape': ()}", "")),
              HasSubstr("not plain numbers"));
  EXPECT_THAT(getError(makeFile("{'descr': '|i1', 'fortran_order': False, "
                                "'shape': (4294967296, 4294967296)}",
                                "")),
              HasSubstr("not the size of"));
}

TEST(Npy, CountsSamples) {
  ArrayType sample{'i', 1, {1, 4}};
  auto count = [&](llvm::SmallVector<int64_t, 4> shape) {
    return ArrayType{'f', 4, std::move(shape)}.countSamples(sample);
  };
  EXPECT_EQ(count({1, 4}), 1);
  EXPECT_EQ(count({7, 4}), 7);
  EXPECT_EQ(count({7, 1, 4}), 7);
  EXPECT_EQ(count({7, 5}), std::nullopt);
}
