//===- WeightsFile.cpp - Weights that are not linked in -------------------===//

#include "Generate/WeightsFile.h"

#include "Model/Model.h"
#include "crimp/Format/ExecuTorch/ExecuTorchFile.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;

/// The kernels need 4, and a flash controller's bursts seldom more than this.
constexpr uint64_t kAlignment = 16;

static llvm::Expected<DataFile> readData(ArrayRef<uint8_t> bytes,
                                         MLIRContext *context) {
  std::vector<Extent> extents;
  return et::getFlatTensorSerializer().read(bytes, context, extents);
}

/// Whether nothing is lost if the file at `path` is replaced.
static bool isReplaceable(StringRef path, StringRef prefix,
                          MLIRContext *context) {
  if (!llvm::sys::fs::is_regular_file(path))
    return true;
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file || (*file)->getBufferSize() == 0)
    return bool(file);
  std::optional<DataFile> old = llvm::expectedToOptional(
      readData(llvm::arrayRefFromStringRef((*file)->getBuffer()), context));
  return old && llvm::all_of(old->entries, [&](const DataEntry &entry) {
           return StringRef(entry.key).starts_with(prefix);
         });
}

LogicalResult
crimp::addWeightsFile(OutputFiles &files, StringRef path, ModuleOp module,
                      ConvertLayerToEmitCPassOptions &conversion) {
  MLIRContext *context = module.getContext();
  Location loc = FileLineColLoc::get(context, path, 0, 0);
  const std::string prefix = conversion.name + "/";
  if (!isReplaceable(path, prefix + "layer", context))
    return emitError(loc) << "this holds something other than the weights of '"
                          << conversion.name
                          << "'; move it, or choose another --weights";
  FailureOr<std::vector<WeightArray>> arrays = listWeights(module);
  if (failed(arrays))
    return failure();
  DataFile data{{}, kAlignment, nullptr};
  for (const WeightArray &array : *arrays)
    data.entries.push_back(
        {prefix + array.name, array.bytes, kAlignment, nullptr});
  llvm::Expected<Image> image = et::getFlatTensorSerializer().write(data, loc);
  if (!image)
    return emitError(loc, toString(image.takeError()));

  // Reading it back gives the offsets, whatever the writer has chosen.
  const std::vector<uint8_t> bytes = image->flatten();
  llvm::Expected<DataFile> stored = readData(bytes, context);
  if (llvm::Error error =
          stored ? checkSameData(data, *stored) : stored.takeError())
    return emitError(loc) << kResultDiffers << ": "
                          << toString(std::move(error));
  llvm::StringMap<uint64_t> offsets;
  for (const DataEntry &entry : stored->entries)
    offsets[entry.key] = entry.bytes.data() - bytes.data();
  for (const DataEntry &entry : data.entries)
    conversion.weightOffsets.push_back(offsets.lookup(entry.key));
  conversion.weightsBytes = bytes.size();
  conversion.weightsHash = hashOutputs(ArrayRef(bytes));
  return emitIfError(
      *context, files.add(path, [&](raw_ostream &os) { image->write(os); }));
}
