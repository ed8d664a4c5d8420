//===- Palette.h - A few floats that stand for many -------------*- C++ -*-===//

#ifndef CRIMP_CODEC_PALETTE_H
#define CRIMP_CODEC_PALETTE_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace crimp {

/// Elements of f32, f16 or bf16.
struct FloatArray {
  llvm::ArrayRef<uint8_t> bytes;
  const llvm::fltSemantics *format = nullptr;

  size_t getElementSize() const {
    return llvm::APFloat::getSizeInBits(*format) / 8;
  }
  size_t size() const { return bytes.size() / getElementSize(); }
};

struct Palette {
  /// In ascending order, and exact in the elements' format.
  std::vector<float> values;
  /// The squared error of using it, over the elements' squared norm.
  double error = 0;
};

/// The best palettes of 2, 3... `maxValues` values, while that is fewer than
/// `elements` has. Each holds zero if zeros are common. There are none for what
/// looks like a mask, or has a NaN or an infinity. `maxPoints` is as for
/// k-means.
std::vector<Palette> findPalettes(FloatArray elements, size_t maxValues,
                                  size_t maxPoints);

/// Writes the nearest of the palette's values to each element, in their format.
void applyPalette(FloatArray elements, const Palette &palette,
                  llvm::MutableArrayRef<uint8_t> output);

} // namespace crimp

#endif // CRIMP_CODEC_PALETTE_H
