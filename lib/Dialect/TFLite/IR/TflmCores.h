//===- TflmCores.h - Code and instructions of TFLM on each core -*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_TFLMCORES_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_TFLMCORES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

#include <vector>

namespace crimp::tfl {

/// What the loops of a kernel run over. Each path reads only a few.
struct Trips {
  /// Of the output: all, in bytes, along the last axis, and without that axis.
  double elements = 0;
  double bytes = 0;
  double last = 1;
  double pixels = 0;
  /// Output channels, cells, filters, or the scales of a decoded tensor.
  double channels = 1;
  /// The products that make one output.
  double depth = 0;
  /// Rows of a matrix, steps of a sequence, or runs of bytes to copy.
  double rows = 0;
  double calls = 0;
  double operands = 0;

  /// Of the input.
  double inputs = 0;
  double inPixels = 0;
  double inChannels = 0;
  double rank = 0;
  /// The columns of an image, or the bits of a Huffman root.
  double width = 1;

  /// Of a filter: its positions, its rows, and the channels at a position.
  double taps = 0;
  double tapRows = 0;
  double tapChannels = 0;
  /// Those that fall inside the input, summed over the output's pixels.
  double liveTaps = 0;
  double liveTapRows = 0;
  double groups = 1;

  double weights = 0;
  double transposed = 0;
  /// The length of an SVDF's state.
  double memory = 0;
  /// The elements that a LUT decodes in whole blocks.
  double unrolled = 0;
  /// The Huffman words after which the decoder puts bits back.
  double shortWords = 0;
  /// 1 if the path's optional loop runs.
  double flag = 0;
};

/// Code that a firmware links once if it registers any of `users`.
struct CodeGroup {
  int64_t bytes;
  /// Separated by spaces, such as "ADD ADD/i8". Empty for the interpreter.
  llvm::StringRef users;
};

struct Core {
  llvm::StringRef device;
  std::vector<CodeGroup> code = {};
  /// The instructions of each path through a kernel.
  llvm::StringMap<double (*)(const Trips &)> paths = {};
};

llvm::ArrayRef<Core> listCores();

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_TFLMCORES_H
