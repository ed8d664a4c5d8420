//===- Generation.h - What generated C costs --------------------*- C++ -*-===//

#ifndef CRIMP_REPORT_GENERATION_H
#define CRIMP_REPORT_GENERATION_H

#include "crimp/Report/Summary.h"
#include "llvm/Support/JSON.h"

namespace crimp {

struct GeneratedLayer {
  /// The name of its result in the model.
  std::string name;
  /// Such as "conv_huffman".
  std::string kernel;
  std::vector<int64_t> shape;
  /// Layers with the same one take turns.
  int64_t stage = 0;
  /// An array that several layers use counts for the first.
  int64_t weightBytes = 0;
  int64_t parameterBytes = 0;
  /// The part of the arena that is in use while it runs.
  int64_t ramBytes = 0;
  int64_t instructions = 0;
  /// For each kernel that it runs, how often each of its loops goes round.
  std::vector<std::pair<std::string, std::vector<double>>> loops;
};

struct Footprint {
  int64_t getFlashBytes() const {
    return codeBytes + weightBytes + parameterBytes;
  }
  int64_t getRamBytes() const { return arenaBytes + stateBytes + stackBytes; }

  int64_t codeBytes = 0;
  int64_t weightBytes = 0;
  int64_t parameterBytes = 0;
  int64_t arenaBytes = 0;
  int64_t stateBytes = 0;
  /// An upper bound.
  int64_t stackBytes = 0;
  int64_t instructions = 0;
  std::vector<GeneratedLayer> layers;
};

struct GenerationSummary {
  /// The same model on TFLM with CMSIS-NN.
  struct Baseline {
    /// The nearest one that crimp has a model of TFLM for.
    std::string device;
    std::string deviceTitle;
    int64_t codeBytes = 0;
    int64_t modelBytes = 0;
    int64_t arenaBytes = 0;
    int64_t instructions = 0;
  };

  std::string input;
  std::string folder;
  std::string name;
  std::string device;
  std::string deviceTitle;
  std::string goal;
  /// Within the folder.
  std::vector<std::string> files;
  /// The file that has the weights; empty if they are linked in.
  std::string weights;
  Footprint footprint;
  std::optional<Baseline> tflm;
  std::optional<LossySummary> lossy;
};

/// The table holds only the costliest layers unless `verbose` is set.
void printGeneration(llvm::raw_ostream &os, const GenerationSummary &run,
                     bool verbose);
/// Only with `verbose` does it have the layers' loops.
llvm::json::Value toJSON(const GenerationSummary &run, bool verbose);
void printHtml(llvm::raw_ostream &os, const GenerationSummary &run);

} // namespace crimp

#endif // CRIMP_REPORT_GENERATION_H
