//===- Candidates.h - Whole plans, each the best of its kind ----*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_CANDIDATES_H
#define CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_CANDIDATES_H

#include "Offers.h"

namespace crimp::layer {

struct Candidate {
  std::vector<StageUse> stages;
  /// By step.
  std::vector<const Offer *> offers;
  int64_t flashBytes = 0;
  double instructions = 0;
  int64_t stackBytes = 0;
  /// With the stack. It is a lower bound until the arena has been placed.
  int64_t ramBytes = 0;
  bool isPlaced = false;
};

class CandidateMaker {
public:
  CandidateMaker(const Graph &graph, const Offers &offers);

  /// From the least arena that any plan needs to the most that any can use.
  llvm::SmallVector<int64_t> listCaps() const;

  /// The codecs that a plan may use. Each costs code, which no single layer
  /// can be asked to repay.
  struct Codecs {
    bool huffman;
    bool packed;
  };
  llvm::SmallVector<Codecs> listCodecs() const;

  /// The plan with the least flash plus `price` times its instructions, in
  /// which no stage needs more than `cap`. Nothing if there is none.
  std::optional<Candidate> make(int64_t cap, double price, Codecs codecs) const;

private:
  struct Option {
    Stage stage;
    /// Without and with the result overwriting the inputs.
    std::array<int64_t, 2> peakBytes;
  };

  const Offer *choose(const Option &option, size_t step, int64_t cap,
                      double price, Codecs codecs) const;
  int64_t getNeed(const Option &option, const Offer &offer) const {
    return option.peakBytes[option.stage.isStreamed() || offer.writesInOrder] +
           offer.scratchBytes;
  }
  void addUp(Candidate &candidate) const;

  const Graph &graph;
  const Offers &offers;
  /// The stages that end at each step, from the shortest.
  std::vector<std::vector<Option>> endingAt;
};

} // namespace crimp::layer

#endif // CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_CANDIDATES_H
