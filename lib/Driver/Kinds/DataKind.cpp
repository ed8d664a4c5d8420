//===- DataKind.cpp - The commands on data files --------------------------===//

#include "Kinds/ModelKind.h"
#include "Summary/Summarize.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Format/Weights/Convert.h"
#include "crimp/Format/Weights/Weights.h"
#include "crimp/Runtime/Manifest.h"

using namespace mlir;
using namespace crimp;

/// Turns the rows of keys into those of the constants that they hold.
static void describeWeights(const Weights &weights, ModelSummary &summary) {
  llvm::StringMap<ByteKind> ownKeys{
      {runtime::kManifestKey, ByteKind::Structure},
      {runtime::kChecksumsKey, ByteKind::Structure},
      {runtime::kAncillaryKey, ByteKind::Tables}};
  for (FilePart &part : summary.parts)
    if (ownKeys.contains(part.label))
      part.kind = ownKeys.at(part.label);
  llvm::erase_if(summary.tensors, [&](const TensorRow &row) {
    return ownKeys.contains(row.name);
  });

  llvm::StringMap<TensorRow *> rows;
  for (auto [index, row] : llvm::enumerate(summary.tensors)) {
    row.index = int64_t(index);
    rows[row.name] = &row;
  }
  DenseMap<const uint8_t *, size_t> tableUsers;
  for (const Weights::Constant &constant : weights.constants)
    if (!constant.ancillary.empty())
      ++tableUsers[constant.ancillary.data()];
  for (const Weights::Constant &constant : weights.constants) {
    TensorRow *row = rows.lookup(constant.name);
    if (!row)
      continue;
    row->type = formatType(constant.type);
    row->plainBytes = getByteSize(constant.type).value_or(0);
    if (constant.ancillary.empty())
      continue;
    std::optional<Codec> codec = symbolizeCodec(constant.ancillary.front());
    row->codec = codec ? stringifyCodec(*codec) : "unknown";
    if (tableUsers[constant.ancillary.data()] == 1)
      row->storedBytes += int64_t(constant.ancillary.size());
  }
}

llvm::Error crimp::checkSameValues(const DataFile &a, const DataFile &b,
                                   MLIRContext *context,
                                   function_ref<void(const Twine &)> warn) {
  llvm::Expected<DataFile> first = decodeWeights(a, context);
  if (!first)
    return first.takeError();
  llvm::Expected<DataFile> second = decodeWeights(b, context);
  return second ? checkSameData(*first, *second, warn) : second.takeError();
}

namespace {
struct DataKind : ModelKind {
  Traits getTraits() const override {
    Traits traits;
    traits.title = "data";
    traits.convertsWithData = true;
    return traits;
  }

  LogicalResult checkOptions(const Model &model, const TargetInfo *,
                             const CompressOptions &) const override {
    return emitError(model.getLoc(),
                     "a data file has no instructions to decode with; fold it "
                     "into its program with crimp pack, and compress that");
  }

  FailureOr<const Format *> chooseOutputFormat(const Model &model,
                                               StringRef path) const override {
    const Format *format = Format::fromExtension(path);
    if (format && format->kind != Format::Data)
      return emitError(model.getLoc())
             << "a data file cannot be decompressed to " << path;
    return format ? format : &model.getFormat();
  }

  OwningOpRef<ModuleOp> decompress(const Model &model) const override {
    DataFile data = getNamedData(model.getModule());
    llvm::Expected<DataFile> plain =
        decodeWeights(data, model.getLoc().getContext());
    if (!plain) {
      emitError(model.getLoc(), toString(plain.takeError()));
      return nullptr;
    }
    if (isWeightsFile(data) &&
        llvm::any_of(data.entries, [](const DataEntry &entry) {
          return entry.key == runtime::kAncillaryKey;
        }))
      emitWarning(model.getLoc(), "code that was compiled for the encoded "
                                  "constants will refuse the decoded ones");
    return createDataModule(model.getLoc(), *plain);
  }
  /// The encodings are in keys, where no pass looks.
  void buildDecompression(OpPassManager &) const override {}

  llvm::Error checkEquivalent(ModuleOp a, ModuleOp b) const override {
    return checkSameValues(
        getNamedData(a), getNamedData(b), a.getContext(),
        [&](const Twine &message) { emitWarning(a.getLoc(), message); });
  }

  void summarize(const Model &model, const Setting &setting,
                 ModelSummary &summary) const override {
    getExecuTorchKind().summarize(model, setting, summary);
    DataFile data = getNamedData(model.getModule());
    if (!isWeightsFile(data))
      return;
    if (llvm::Expected<Weights> weights =
            readWeights(data, model.getLoc().getContext()))
      describeWeights(*weights, summary);
    else
      emitWarning(model.getLoc())
          << toString(weights.takeError()) << ", so only its keys are shown";
  }
};
} // namespace

const ModelKind &crimp::getDataKind() {
  static const DataKind kind;
  return kind;
}
