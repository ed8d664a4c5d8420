//===- Candidate.h - The ways to encode one buffer --------------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_CANDIDATE_H
#define CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_CANDIDATE_H

#include "Aliases.h"
#include "crimp/Codec/Huffman.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/Crimp/IR/RuntimeModel.h"

namespace crimp {

struct Coding {
  Codec codec = Codec::Lut;
  /// As in `PlanAttr`.
  unsigned width = 0;
  bool perChannel = false;
  /// Huffman only. Its bytes are not in `size`, since others may share it.
  std::optional<size_t> table;
  EncodedSize size;
  /// Aliases that differ in type or channels encode differently.
  int64_t variants = 1;
  /// Huffman only: the links between tables that one decode follows.
  double links = 0;
  /// Set where it is made for these slices, each with a table of its own. The
  /// ancillary size is then that of an average one.
  std::optional<Slicing> slicing = std::nullopt;
};

/// A buffer that the target allows to be encoded.
struct Candidate {
  /// One consumer's use of one alias.
  struct Read {
    mlir::Operation *consumer;
    ConstantOp constant;
  };

  Candidate(const AliasSet &aliases, const BufferTable &buffers,
            TargetAttr target);

  /// The Huffman coding under `code`, if that covers every value.
  std::optional<Coding> getHuffmanCoding(const HuffmanCode &code,
                                         size_t table) const;

  /// The ways to cut it, from whole to many slices.
  llvm::SmallVector<Slicing> getSlicings() const;
  /// Where its channels differ so much that a table for each slice beats one
  /// for all, adds such codings. Needs `sliceableChannels`.
  void addCodingsBySlice(const BufferTable &buffers, TargetAttr target);

  /// The LUT codings that would apply if it had only `valueCount` values.
  llvm::SmallVector<Coding> getPaletteCodings(size_t valueCount,
                                              TargetAttr target) const;

  /// The file bytes that `coding` saves when cut into `pieces`, counting
  /// streams, tables, records and padding, but not the decodes themselves.
  int64_t getSaving(const Coding &coding, int64_t pieces,
                    TargetAttr target) const;

  AliasSet aliases;
  llvm::SmallVector<Read, 1> reads;
  int64_t plainBytes = 0;
  /// The aliases that differ in type or channels.
  int64_t variantCount = 0;
  /// The bytes of the names that the streams would get.
  int64_t nameBytes = 0;
  /// The codings that apply, other than those with a shared table.
  llvm::SmallVector<Coding, 3> codings;
  /// Set where Huffman applies.
  std::optional<Histogram> histogram;
  TensorView symbols;
  int64_t sliceableChannels = 0;
};

/// The sum over the slices of `tensor`, each encoded with its own table.
llvm::Expected<EncodedSize> measureSlices(const TensorView &tensor,
                                          Slicing slicing, Codec codec,
                                          CodecOptions options);

/// The file bytes of an ancillary tensor with `size` bytes of data.
int64_t getAncillaryBytes(size_t size, TargetAttr target);

} // namespace crimp

#endif // CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_CANDIDATE_H
