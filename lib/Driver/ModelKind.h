//===- ModelKind.h - What differs between kinds of model --------*- C++ -*-===//
//
// The commands are the same for every format. Whatever is not, they ask here.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_DRIVER_MODELKIND_H
#define CRIMP_LIB_DRIVER_MODELKIND_H

#include "Model.h"
#include "crimp/Driver/Commands.h"
#include "crimp/Driver/Pipelines.h"

namespace crimp {

class ModelKind {
public:
  virtual ~ModelKind() = default;

  /// The name of the target to compress for. Refuses the flags that cannot be
  /// honoured.
  virtual mlir::FailureOr<llvm::StringRef>
  chooseTarget(const Model &model, const CompressOptions &options) const = 0;
  /// The format in which `model` is written to `path`. By default its own,
  /// unless the extension promises another.
  virtual mlir::FailureOr<const Format *>
  chooseOutputFormat(const Model &model, llvm::StringRef path) const;
  virtual bool canStrip() const { return false; }

  /// By default, runs `buildDecompression` on a copy. Null after an error.
  virtual mlir::OwningOpRef<mlir::ModuleOp>
  decompress(const Model &model) const;
  virtual void buildDecompression(mlir::OpPassManager &pm) const = 0;
  virtual void buildPacking(mlir::OpPassManager &pm,
                            const et::SetLayoutPassOptions &layout) const {
    crimp::buildPacking(pm, layout);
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

  /// Fills in all but the path, the format and the size.
  virtual void summarize(const Model &model, bool forTflm,
                         ModelSummary &summary) const = 0;
  /// Amends the rows of a plan with what only its `output` shows.
  virtual void amendRows(std::vector<TensorRow> &rows,
                         const ModelSummary &output) const {}

protected:
  static mlir::LogicalResult refuseTarget(const Model &model,
                                          llvm::StringRef target) {
    return mlir::emitError(model.getLoc())
           << "the target " << target << " does not load ."
           << model.getFormat().name << " files";
  }
};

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

#endif // CRIMP_LIB_DRIVER_MODELKIND_H
