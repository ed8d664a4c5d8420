//===- Spec.h - Compression specs in YAML -----------------------*- C++ -*-===//
//
// A superset of the spec that TensorFlow Lite Micro's compress.py reads.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_SPEC_SPEC_H
#define CRIMP_SPEC_SPEC_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <optional>
#include <vector>

namespace crimp {

struct SpecEntry {
  enum class Method : uint8_t {
#define CRIMP_CODEC(NAME, NUMBER, TEXT) NAME = (NUMBER),
#include "crimp/Runtime/Codecs.def"
    Pruning = Prune
  };
  enum class Tables : uint8_t { Unstated, PerTensor, PerChannel };

  /// Where the entry starts in its file, counted from 1.
  unsigned line = 0;

  /// Indices are kept as written, even negative, for the model to judge.
  std::optional<int64_t> subgraph;
  /// At least one of these is set. With both, they must name the same tensor.
  std::optional<int64_t> tensor;
  std::optional<std::string> name;

  Method method = Method::Lut;
  /// LUT: `index_bitwidth` as written, and `per_tensor` or `per_channel`.
  int64_t indexWidth = 0;
  Tables tables = Tables::Unstated;
  int64_t axis = 0;
  /// Huffman: entries with the same `table` share one.
  std::optional<int64_t> table;
  /// Huffman: `root_bitwidth`, the least width of the root table; 0 for any.
  int64_t rootWidth = 0;
  /// `slice_channels`: output channels to decode at a time; 0 for all.
  int64_t sliceChannels = 0;
  /// Huffman: `table: per_slice`, where slices do not share one.
  bool hasTablePerSlice = false;
  /// For `tensor: "12"`, the index to take if no tensor has that `name`.
  std::optional<int64_t> tensorIfUnnamed = std::nullopt;
};

struct Spec {
  std::vector<SpecEntry> entries;
  /// Each opens with "FILE:LINE: ".
  std::vector<std::string> warnings;
};

/// An error opens with "FILE:LINE: ".
llvm::Expected<Spec> parseSpec(llvm::MemoryBufferRef file);
/// "-" is standard input, which gives the same spec every time.
llvm::Expected<Spec> readSpec(llvm::StringRef path);

/// Writes what `parseSpec` reads back. A name beside an index becomes a
/// comment.
void printSpec(llvm::raw_ostream &os, llvm::ArrayRef<SpecEntry> entries);

} // namespace crimp

#endif // CRIMP_SPEC_SPEC_H
