//===- LoadStages.cpp - Stages from compiled libraries --------------------===//

#include "LoadStages.h"

#include "crimp/Host/Input.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace crimp;
using namespace crimp::pipeline;

/// A path counts from the file that names it. TVM wrote them as they counted
/// from its working directory, so that is tried next.
static std::string resolve(StringRef path, StringRef namedIn) {
  if (path.empty() || sys::path::is_absolute(path))
    return path.str();
  SmallString<128> beside = sys::path::parent_path(namedIn);
  sys::path::append(beside, path);
  bool isFromTvm = sys::path::has_parent_path(path) &&
                   !sys::fs::exists(beside) && sys::fs::exists(path);
  return isFromTvm ? path.str() : std::string(beside);
}

template <typename Result>
static Expected<Result>
readFile(StringRef path, Expected<Result> (*parse)(StringRef, StringRef)) {
  Expected<std::unique_ptr<MemoryBuffer>> file = readInput(path);
  if (!file)
    return file.takeError();
  return parse((*file)->getBuffer(), path);
}

static const char *runLibrary(void *context, const void *const *inputs,
                              void *const *outputs) {
  auto &library = *static_cast<LoadedStages::Library *>(context);
  CrimpStatus status = crimpInvoke(library.function, library.arena.data(),
                                   library.arena.size(), inputs, outputs);
  return status == CrimpOk ? nullptr : crimpStatusMessage(status);
}

static Error addStage(LoadedStages &result, const StageFiles &files,
                      StringRef listPath) {
  auto &library =
      *result.libraries.emplace_back(std::make_unique<LoadedStages::Library>());
  if (Error error = LoadedLibrary::open(resolve(files.library, listPath),
                                        resolve(files.weights, listPath))
                        .moveInto(library.loaded))
    return error;
  if (Error error = library.loaded.lookUp("").moveInto(library.function))
    return error;
  const CrimpFunctionInfo &info = *crimpFunctionInfo(library.function);
  library.arena = AlignedBytes(info.arenaBytes);
  result.stages.push_back({info.inputs, info.inputCount, info.outputs,
                           info.outputCount, runLibrary, &library});
  return Error::success();
}

std::string crimp::pipeline::findConfig(StringRef path) {
  SmallString<128> file = path;
  if (sys::fs::is_directory(path))
    sys::path::append(file, "config");
  return std::string(file);
}

Expected<LoadedStages> LoadedStages::load(StringRef path) {
  std::string configPath = findConfig(path);
  if (configPath != path && !sys::fs::exists(configPath))
    return createStringError(path +
                             ": the folder has no file named config; "
                             "give one that `crimp-compile --stages` wrote");
  Expected<ConfigPaths> paths = readFile(configPath, parseConfigPaths);
  if (!paths)
    return paths.takeError();
  LoadedStages result;
  if (Error error =
          readFile(resolve(paths->connections, configPath), parseConnections)
              .moveInto(result.connections))
    return error;
  std::string listPath = resolve(paths->stageFiles, configPath);
  Expected<std::vector<StageFiles>> list = readFile(listPath, parseStageFiles);
  if (!list)
    return list.takeError();

  // As in TVM, this file's device is the one that counts.
  for (auto [files, stage] : zip(*list, result.connections.stages)) {
    stage.device = files.device.value_or(stage.device);
    if (!stage.device.isHost())
      return createStringError(
          (files.device ? files.place : stage.place) +
          ".dev: compiled code runs only on the CPU, not on the device " +
          stage.device.str());
  }
  for (const StageFiles &files : *list)
    if (Error error = addStage(result, files, listPath))
      return createStringError(files.place + ": " + toString(std::move(error)));
  return result;
}
