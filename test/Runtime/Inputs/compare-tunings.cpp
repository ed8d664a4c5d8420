// Exits with 0 if all paths of each decoder agree, on an emulated processor.

#include "../Tunings.h"

using namespace crimp::runtime;

static bool agree(DecodeType type, uint32_t trials) {
  test::Tally tally = test::compareTunings(type, trials);
  return tally.failedSeed == 0 && tally.decoded > trials / 2 &&
         tally.refused > trials / 20;
}

extern "C" int main() {
  return !(agree(DecodeType::Lut, 3000) && agree(DecodeType::Huffman, 300) &&
           agree(DecodeType::Prune, 1000));
}
