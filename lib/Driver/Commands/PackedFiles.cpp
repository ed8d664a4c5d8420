//===- PackedFiles.cpp - Lay out, write and check what pack makes ---------===//

#include "Commands/PackedFiles.h"

#include "Kinds/ModelKind.h"
#include "Model/Output.h"
#include "crimp/Format/CArray/CArray.h"
#include "crimp/Format/Weights/Convert.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;

static LogicalResult layOut(MLIRContext &context, const PackOptions &options,
                            std::deque<PackedFile> &outputs) {
  llvm::StringSet<> paths;
  for (PackedFile &output : outputs) {
    if (!paths.insert(getCanonicalPath(output.path)).second)
      return emitError(UnknownLoc::get(&context))
             << output.path << ": two outputs would have this name";
    const ModelKind &kind =
        output.source ? output.source->getKind() : getDataKind();
    if (failed(runPipeline(*output.module, [&](OpPassManager &pm) {
          kind.buildPacking(pm, options.layout);
        })))
      return failure();
    FailureOr<Image> image = output.format->exportFile(*output.module);
    if (failed(image))
      return failure();
    output.image = std::move(*image);
  }
  return success();
}

/// Sets `data` to what `result` holds.
static LogicalResult verifyData(MLIRContext &context, const PackedFile &output,
                                const Model &result, DataFile &data) {
  FailureOr<DataFile> found =
      result.getKind().getData(result.getModule(), /*withLists=*/false);
  if (failed(found))
    return failure();
  data = std::move(*found);
  if (llvm::Error error = checkSameValues(output.data, data, &context))
    return emitError(UnknownLoc::get(&context))
           << kResultDiffers << ": " << toString(std::move(error));
  return success();
}

static LogicalResult readBack(MLIRContext &context,
                              std::deque<PackedFile> &outputs,
                              const OutputFiles &written) {
  // The data file comes last, and the programs need its keys.
  std::deque<Model> results;
  DataFile data;
  et::KeyMap keys;
  for (PackedFile &output : llvm::reverse(outputs)) {
    StringRef temporary = written.findTemporary(output.path);
    FailureOr<Model> result =
        temporary.empty() ? Model::reread(context, output.image, output.path)
                          : Model::readBack(context, temporary, output.path);
    if (failed(result))
      return failure();
    const Model &model = results.emplace_back(std::move(*result));
    if (output.source) {
      if (failed(output.source->verifyAgainst(model, kResultDiffers,
                                              output.keys, keys)))
        return failure();
      continue;
    }
    if (failed(verifyData(context, output, model, data)))
      return failure();
    keys = mapKeys(data);
  }
  return success();
}

LogicalResult crimp::writePacked(MLIRContext &context,
                                 const PackOptions &options,
                                 std::deque<PackedFile> &outputs,
                                 const Model *onlyData) {
  if (failed(layOut(context, options, outputs)))
    return failure();

  // A plain file is checked as it was written, which takes no copy. A stream
  // cannot be taken back, so it is checked first.
  const bool checksFiles = llvm::all_of(outputs, [](const PackedFile &output) {
    return !isStandardOutput(output.path) && !CArray::forOutput(output.path) &&
           (!llvm::sys::fs::exists(output.path) ||
            llvm::sys::fs::is_regular_file(output.path));
  });
  OutputFiles pending;
  if (!checksFiles && failed(readBack(context, outputs, pending)))
    return failure();
  if (!options.externalData.empty())
    pending.addFolder(llvm::sys::path::parent_path(outputs.front().path));
  for (const PackedFile &output : outputs) {
    auto progress = [&](uint64_t written) {
      if (options.progress)
        options.progress(output.path, written, output.image.size());
    };
    const Model *origin = output.source ? output.source : onlyData;
    if (failed(addOutput(pending,
                         {output.path, output.image, *output.module, origin},
                         progress)))
      return failure();
  }
  if (checksFiles && failed(readBack(context, outputs, pending)))
    return failure();
  return emitIfError(context, pending.commit());
}
