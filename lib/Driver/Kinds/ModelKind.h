//===- ModelKind.h - What differs between kinds of model --------*- C++ -*-===//
//
// The commands are the same for every format. Whatever is not, they ask here.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_DRIVER_KINDS_MODELKIND_H
#define CRIMP_LIB_DRIVER_KINDS_MODELKIND_H

#include "Model/Model.h"
#include "Summary/Setting.h"
#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Dialect/Crimp/Transforms/Approximation.h"
#include "crimp/Driver/Commands.h"
#include "crimp/Driver/PassPipelines.h"
#include "crimp/Narrow/Internal/Narrower.h"

namespace crimp {

struct Samples;

class ModelKind {
public:
  struct Traits {
    /// As in "a TFLite model".
    llvm::StringRef title;
    /// Selects the targets that load it. A data file has none.
    std::optional<Loads> loads;
    /// Whether its constants may lie in data files beside it.
    bool takesDataFiles = false;
    /// Whether `getData` and `fromData` apply.
    bool convertsWithData = false;
    bool canStrip = false;
    /// Whether each decode must stand directly before its consumer.
    bool placesDecodes = true;
    /// Whether a real runtime can run it on sample inputs.
    bool runsOnSamples = false;

    /// Whether it is only bytes under keys, with nothing to run.
    bool isData() const { return !loads; }
  };

  static const ModelKind &get(const Format &format);
  static const ModelKind &get(Loads loads);

  virtual ~ModelKind() = default;
  virtual Traits getTraits() const = 0;

  /// The target to compress for. Refuses flags that cannot be honoured.
  mlir::FailureOr<const TargetInfo *>
  chooseTarget(const Model &model, const CompressOptions &options) const;
  /// The format in which `model` is written to `path`. By default its own,
  /// unless the extension promises another.
  virtual mlir::FailureOr<const Format *>
  chooseOutputFormat(const Model &model, llvm::StringRef path) const;

  /// The two halves of compression, as in PassPipelines.h.
  virtual void buildPlanning(mlir::OpPassManager &pm,
                             const PipelineOptions &options) const {}
  virtual void buildEncoding(mlir::OpPassManager &pm,
                             const PipelineOptions &options) const {}

  /// By default, runs `buildDecompression` on a copy. Null after an error.
  virtual mlir::OwningOpRef<mlir::ModuleOp>
  decompress(const Model &model) const;
  virtual void buildDecompression(mlir::OpPassManager &pm) const = 0;
  virtual void buildPacking(mlir::OpPassManager &pm,
                            const et::SetLayoutPassOptions &layout) const {
    crimp::buildPacking(pm, layout);
  }
  /// Refuses what `layout` cannot do for `model`, or for its data if `toData`.
  virtual mlir::LogicalResult
  checkLayout(const Model &model, const et::SetLayoutPassOptions &layout,
              bool toData) const {
    return mlir::success();
  }
  /// Brings a model into the form that `checkEquivalent` takes.
  virtual void buildComparableForm(mlir::OpPassManager &pm) const {
    buildDecompression(pm);
  }
  /// The constants as the planner will find them, for lossy methods to change.
  virtual void buildPlainForm(mlir::OpPassManager &pm) const {
    buildComparableForm(pm);
  }
  virtual llvm::Error checkEquivalent(mlir::ModuleOp a,
                                      mlir::ModuleOp b) const = 0;

  /// Adds the lossy methods that only this kind has, for `plain`, which is
  /// `model` in its plain form. `calibration` may be null.
  virtual mlir::LogicalResult addApproximations(
      llvm::SmallVectorImpl<std::unique_ptr<Approximation>> &methods,
      const Model &model, mlir::ModuleOp plain, const Samples *calibration,
      const Progress &progress) const {
    return mlir::success();
  }

  /// Null unless the kernels of `target` can read narrow weights. `plain` is in
  /// its plain form.
  virtual std::unique_ptr<Narrower>
  createNarrower(mlir::ModuleOp plain, const TargetInfo &target) const {
    return nullptr;
  }

  /// The constants of `module` under keys, with each function's list of them
  /// if `withLists`.
  virtual mlir::FailureOr<DataFile> getData(mlir::ModuleOp module,
                                            bool withLists) const {
    return getNamedData(module);
  }
  /// A module of this kind that holds `data`. Null after an error.
  virtual mlir::OwningOpRef<mlir::ModuleOp>
  fromData(mlir::Location loc, const DataFile &data) const {
    return createDataModule(loc, data);
  }

  /// Fills in all but the path, the format and the size.
  virtual void summarize(const Model &model, const Setting &setting,
                         ModelSummary &summary) const = 0;
  /// Amends the rows of a plan with what only its `output` shows.
  virtual void amendRows(std::vector<TensorRow> &rows,
                         const ModelSummary &output) const {}

protected:
  /// The target where the flags name none.
  virtual const TargetInfo *guessTarget(const Model &model,
                                        const CompressOptions &options) const;
  /// `target` loads this kind of model, unless that is data.
  virtual mlir::LogicalResult
  checkOptions(const Model &model, const TargetInfo *target,
               const CompressOptions &options) const = 0;
};

inline ModelKind::Traits getTraits(const Format &format) {
  return ModelKind::get(format).getTraits();
}

/// The device to model TFLM on; null if `name` is empty.
mlir::FailureOr<const DeviceInfo *> chooseDevice(const Model &model,
                                                 llvm::StringRef name);

const ModelKind &getTFLiteKind();
const ModelKind &getExecuTorchKind();
const ModelKind &getTosaKind();
const ModelKind &getDataKind();

/// `checkSameData`, once any weights file among the two is decoded.
llvm::Error
checkSameValues(const DataFile &a, const DataFile &b,
                mlir::MLIRContext *context,
                llvm::function_ref<void(const llvm::Twine &)> warn = nullptr);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_KINDS_MODELKIND_H
