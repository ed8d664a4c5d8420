//===- TargetInfo.h - All that crimp knows of a target ----------*- C++ -*-===//
//
// Other code asks a target for these properties, never for its name.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_DIALECT_CRIMP_INTERNAL_TARGETINFO_H
#define CRIMP_DIALECT_CRIMP_INTERNAL_TARGETINFO_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"

namespace crimp {

/// The software that runs a model. It selects the rules on what loads, and the
/// model of memory and time.
enum class Engine : uint8_t { Tflm, LiteRt, ExecuTorch, Crimp };

/// The kinds of model that a target can load.
enum class Loads : uint8_t { TFLite, Program, Tosa };

struct TargetInfo {
  /// As in `#crimp.costs`.
  struct Costs {
    int64_t bufferBytes = 0;
    int64_t tensorBytes = 0;
    int64_t decodeBytes = 0;
    int64_t pairBytes = 0;
    int64_t setupBytes = 0;
    int64_t lutPs = 0;
    int64_t huffmanPs = 0;
    int64_t prunePs = 0;
    int64_t linkPs = 0;
  };

  llvm::StringRef name;
  /// For reports.
  llvm::StringRef title;
  Loads loads = Loads::TFLite;
  Engine engine = Engine::Tflm;

  llvm::SmallVector<Codec> codecs;
  /// What the codecs may be used on.
  llvm::SmallVector<mlir::Type> (*getElementTypes)(mlir::Builder &) = nullptr;
  /// Of each stream and table, in bytes.
  int64_t alignment = 16;
  /// Whether the runtime looks up whole bytes, and not single indices.
  bool byteTables = false;
  Costs costs;

  /// CMSIS-NN reads some weights while the model loads, which is before any
  /// decode has run, and lacks a few kernels.
  bool allowsCmsisNn = false;
  /// Whether operands, options and quantization that today's kernels never read
  /// may go.
  bool stripsUnreadOperands = false;
  /// Whether a tensor needs a zero point for each scale, even if all are equal.
  bool needsEveryZeroPoint = false;
  /// The target to suggest where this one does not shrink a model enough.
  llvm::StringRef looser;

  /// On a `device`, an instruction counts as a nanosecond.
  TargetAttr getAttr(mlir::MLIRContext *context,
                     const DeviceInfo *device = nullptr) const;
};

llvm::ArrayRef<TargetInfo> listTargets();
/// Such as "tflm, litert or crimp".
std::string listTargetNames();

/// These give null if there is no such target.
const TargetInfo *findTarget(llvm::StringRef name);
const TargetInfo *findTarget(TargetAttr target);

/// The first that the table has.
const TargetInfo &getDefaultTarget(Engine engine);
const TargetInfo &getDefaultTarget(Loads loads);

bool runsOn(TargetAttr target, Engine engine);

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_INTERNAL_TARGETINFO_H
