//===- ReplayTest.cpp - Stored inputs, in the build with sanitizers -------===//

#include "Readers.h"

#include "gtest/gtest.h"

using namespace crimp::fuzz;

TEST(Replay, EachPlainReaderSurvivesItsInputs) {
  for (const Reader &reader : getPlainReaders()) {
    std::string folder = CRIMP_GOLDEN_DIR "/../../Fuzz/Inputs/";
    size_t accepted = 0;
    for (const std::string &path :
         {folder + reader.name.str(), std::string(CRIMP_GOLDEN_DIR)})
      for (const std::string &input : listInputs(path))
        accepted += replay(reader, input);
    EXPECT_GT(accepted, 0U) << reader.name.str();
  }
}
