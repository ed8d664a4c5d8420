//===- Summary.h - What the reports say, as plain data ----------*- C++ -*-===//
//
// Names come from the model and may hold any bytes.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_REPORT_SUMMARY_H
#define CRIMP_REPORT_SUMMARY_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace crimp {

enum class ByteKind : uint8_t {
  Weights,
  Tables,
  Quantization,
  Names,
  Structure,
  Padding,
  Opaque,
};

/// Bytes of a file that serve one purpose.
struct FilePart {
  ByteKind kind = ByteKind::Structure;
  /// A tensor, a metadata entry or a field such as "scale".
  std::string label;
  int64_t bytes = 0;
};

/// A tensor whose values the file holds.
struct TensorRow {
  int64_t subgraph = 0;
  int64_t index = 0;
  std::string name;
  /// Such as "64x3x3x8xi8".
  std::string type;
  /// "none", "lut", "huffman", "prune", "float" or "unknown".
  std::string codec = "none";
  int64_t plainBytes = 0;
  /// Its buffer, or its stream and the tables that only it uses.
  int64_t storedBytes = 0;
  /// The pieces that `compress` cut its layer into.
  int64_t slices = 1;
  /// Why `compress` left it as it was.
  std::string skipped;
  /// Whether `--lossy` changed its values.
  bool isApproximate = false;
  /// Set where a delegate reads it: the delegate's name, and its operator.
  std::string backend = {};
  std::string consumer = {};
};

/// A block of the arena, live from step `first` to step `last` inclusive.
struct ArenaBlock {
  enum class Kind : uint8_t { Activation, Decoded, Scratch };
  Kind kind = Kind::Activation;
  std::string label;
  int64_t offset = 0;
  int64_t bytes = 0;
  int64_t first = 0;
  int64_t last = 0;
};

struct ArenaSummary {
  /// What the runtime would report as used.
  int64_t total = 0;
  /// The part of `total` that is never reused.
  int64_t permanent = 0;
  /// The smallest arena that loads the model. It exceeds `total` where the
  /// runtime's own planning takes more room than the tensors do.
  int64_t required = 0;
  /// The size of an alternate memory that would hold every decode's results.
  int64_t alternateMemory = 0;
  /// Operators whose own memory is unknown, which makes the figures a guess.
  std::vector<std::string> unknownKernels;
  /// The operator that runs at each step; empty where none does.
  std::vector<std::string> steps;
  std::vector<ArenaBlock> blocks;
  /// Set where the file states it, as a .pte does. Only the totals are known.
  bool isExact = false;
  /// Such as "Cortex-M4"; empty where the estimate is for the host.
  std::string deviceTitle = {};
};

struct RuntimeSupport {
  /// A target's name, such as "tflm".
  std::string target;
  /// Such as "TensorFlow Lite Micro, reference kernels".
  std::string title;
  /// Why it cannot load the file; empty if it can.
  std::string obstacle;
};

struct ModelSummary {
  std::string path;
  std::string format;
  int64_t fileBytes = 0;
  /// They sum to `fileBytes`.
  std::vector<FilePart> parts;
  std::vector<TensorRow> tensors;
  /// Absent where no runtime with an arena can load the file.
  std::optional<ArenaSummary> arena;
  /// Estimated inference time, over that of the model with plain weights.
  std::optional<double> slowdown = 1;
  /// What the firmware registers, such as "AddConv2D()", in sorted order.
  std::vector<std::string> registrations;
  std::vector<RuntimeSupport> runtimes;
  /// What the estimates are for, such as "cortex-m4"; empty for the host.
  std::string device = {};
  /// The flash that these kernels take in a firmware; 0 if the model has none.
  int64_t decodeCodeBytes = 0;
  int64_t concatenationCodeBytes = 0;
  /// With a device: the interpreter and all kernels, and one inference.
  std::optional<int64_t> codeBytes = std::nullopt;
  std::optional<int64_t> instructions = std::nullopt;
};

struct FileSize {
  std::string path;
  int64_t bytes = 0;
};

struct PackSummary {
  std::vector<FileSize> inputs;
  std::vector<FileSize> outputs;
  /// Whether the outputs were read back and compared with the inputs.
  bool verified = false;
};

struct CompileSummary {
  struct Port {
    std::string name;
    std::string type;
  };
  struct Function {
    std::string name;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    int64_t arenaBytes = 0;
  };

  std::vector<Function> functions;
  /// Their stored bytes leave out tables.
  std::vector<TensorRow> tensors;
  /// The size of the weights file, whether or not it is linked in.
  int64_t weightsBytes = 0;
  std::vector<FileSize> outputs;
};

/// How the outputs of two models compare, on a real runtime.
struct Fidelity {
  /// "LiteRT", "TensorFlow Lite Micro" or "ExecuTorch".
  std::string runtime;
  int64_t samples = 0;
  /// The share of rows whose largest element is the same, in the worst output.
  /// Where a row has one element, that it is on the same side of its middle.
  double agreement = 1;
  /// Over all outputs, as real numbers: the norm of the difference over that of
  /// the first model's outputs, and the largest difference.
  double relativeError = 0;
  double largestError = 0;
  /// Of each model, where there are labels.
  std::optional<std::pair<double, double>> accuracy;
  /// The mean over the samples, in the worst output.
  double cosine = 1;
};

struct SweepPoint {
  int64_t fileBytes = 0;
  Fidelity fidelity;
};

/// An fp32 weight that a kernel could read in fewer bits.
struct NarrowedRow {
  std::string name;
  std::string consumer;
  /// Before narrowing.
  std::string type;
  /// "fp32", "fp16", "int8" or "int4".
  std::string precision;
  int64_t plainBytes = 0;
  /// With its scales.
  int64_t storedBytes = 0;
  /// Relative: in the layer's results if it was calibrated, else in the weight.
  double error = 0;
};

struct LossySummary {
  /// 0 if the lossless result was enough.
  int64_t changedTensors = 0;
  int64_t losslessBytes = 0;
  /// The inputs that the method learnt from.
  int64_t calibrationSamples = 0;
  /// On inputs that were held back; absent if there were none.
  std::optional<Fidelity> fidelity;
  /// From the largest file to the smallest; empty unless it was asked for.
  std::vector<SweepPoint> sweep;
  /// Empty unless precisions were chosen.
  std::vector<NarrowedRow> narrowed = {};
  /// Whether `fidelity` is on noise, for lack of samples.
  bool isOnNoise = false;
  /// Why a narrowed file was not run; empty if it was.
  std::string whyNotRun = {};
};

/// A saving that a limit keeps out of reach.
struct ForgoneSaving {
  /// Those that would get it.
  std::string flags;
  int64_t fileBytes = 0;
  /// By how much the firmware would be smaller still.
  int64_t savedBytes = 0;
  /// As `ArenaSummary::required`.
  int64_t arenaBytes = 0;
  double slowdown = 1;
};

struct CompressionSummary {
  std::string target;
  std::string strip;
  /// The pass pipeline that replays the run in crimp-opt.
  std::string pipeline;
  /// Nothing was gained, so the output is a copy of the input.
  bool unchanged = false;
  ModelSummary before;
  ModelSummary after;
  /// The input's tensors, with the codec and size that each ended up with.
  std::vector<TensorRow> tensors;
  /// Tables that serve several of `tensors`, and so count in none of them.
  int64_t sharedTableBytes = 0;
  /// Set where the output is a C array: its symbol and its header's path.
  std::string arraySymbol;
  std::string arrayHeader;
  /// Set with `--lossy`.
  std::optional<LossySummary> lossy;
  /// The kernels' code that the output needs and the input does not, unless the
  /// firmware has it already; negative if it is the other way round. Absent
  /// unless the target is TFLM.
  std::optional<int64_t> addedCodeBytes = std::nullopt;
  std::vector<ForgoneSaving> forgone = {};
  /// The output's data file, whose bytes count in `after`.
  std::optional<FileSize> dataFile = std::nullopt;
};

} // namespace crimp

#endif // CRIMP_REPORT_SUMMARY_H
