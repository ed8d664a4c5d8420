//===- TableSharing.h - Group tensors under common Huffman codes *- C++ -*-===//

#ifndef CRIMP_CODEC_TABLESHARING_H
#define CRIMP_CODEC_TABLESHARING_H

#include "crimp/Codec/Huffman.h"

namespace crimp {

struct SharedCode {
  HuffmanCode code;
  /// The sum of the members' histograms.
  Histogram sum;
  /// Indices of the histograms that the code was built for.
  std::vector<size_t> members;
};

/// Groups `histograms` so that streams and tables take few bytes in all. A
/// table costs `tableOverhead` bytes beside its own. The work is linear in the
/// number of histograms.
std::vector<SharedCode>
shareTables(llvm::ArrayRef<const Histogram *> histograms, size_t tableOverhead);

} // namespace crimp

#endif // CRIMP_CODEC_TABLESHARING_H
