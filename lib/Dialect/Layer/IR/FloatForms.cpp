//===- FloatForms.cpp - A float as a byte to code, and a rest -------------===//
//
// kernels/crimp_wide_kernels.h describes each form.
//
//===----------------------------------------------------------------------===//

#include "crimp/Dialect/Layer/Internal/Builder.h"
#include "crimp/Dialect/Layer/Internal/Kernels.h"
#include "llvm/Support/Endian.h"

#include <map>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

using Words = ArrayRef<llvm::support::ulittle32_t>;

/// Nothing unless the float with these `bits` is a finite float16.
static std::optional<uint16_t> getHalf(uint32_t bits) {
  // A float16 has 13 fewer bits of fraction.
  if ((bits & 0x1fff) != 0)
    return std::nullopt;
  APFloat value(llvm::bit_cast<float>(bits));
  bool isInexact = false;
  value.convert(APFloat::IEEEhalf(), APFloat::rmTowardZero, &isInexact);
  if (isInexact || !value.isFinite())
    return std::nullopt;
  return uint16_t(value.bitcastToAPInt().getZExtValue());
}

static void splitBits(Words words, LaidOutWeights &split) {
  if (llvm::all_of(words, [](uint32_t bits) { return getHalf(bits); })) {
    split.form = FloatForm::Half;
    for (uint32_t bits : words) {
      const uint16_t half = *getHalf(bits);
      split.bytes.push_back(uint8_t(half >> 8));
      split.rest.push_back(uint8_t(half));
    }
    return;
  }
  split.form = FloatForm::Single;
  uint32_t used = 1 << 16;
  for (uint32_t bits : words)
    used |= bits;
  for (uint32_t bits : words) {
    split.bytes.push_back(uint8_t(bits >> 23));
    const uint32_t rest = (bits >> 31 << 23) | (bits & 0x7fffff);
    for (int shift = 16; shift + 8 > llvm::countr_zero(used); shift -= 8)
      split.rest.push_back(uint8_t(rest >> shift));
  }
}

/// Changes nothing unless a table is smaller than the rest.
static void tryTable(Words words, LaidOutWeights &split) {
  std::map<uint32_t, uint8_t> places;
  for (uint32_t bits : words)
    if (places.try_emplace(bits).second &&
        (places.size() > 256 || 4 * places.size() >= split.rest.size()))
      return;
  SmallVector<uint32_t> values;
  for (auto &[bits, place] : places) {
    place = uint8_t(values.size());
    values.push_back(bits);
  }
  split.form = FloatForm::Table;
  split.rest = toBytes<uint32_t>(values);
  for (auto [byte, bits] : llvm::zip_equal(split.bytes, words))
    byte = places[bits];
}

void layer::splitFloats(LaidOutWeights &weights) {
  const std::vector<uint8_t> floats = std::exchange(weights.bytes, {});
  Words words(reinterpret_cast<Words::const_pointer>(floats.data()),
              floats.size() / 4);
  splitBits(words, weights);
  tryTable(words, weights);
}
