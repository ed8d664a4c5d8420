//===- crimp-run.cpp - Run compiled code on .npy files --------------------===//

#include "Batch.h"
#include "RunPipeline.h"
#include "crimp/Host/LoadedLibrary.h"
#include "crimp/Pipeline/Config.h"
#include "crimp/Tool/Process.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace crimp;

namespace {
struct Flags {
  cl::OptionCategory category{"Options"};
  cl::cat ours{category};
  cl::opt<std::string> library{cl::Positional, cl::desc("<library.so>"), ours};
  cl::opt<std::string> pipeline{
      "pipeline", cl::desc("Run this pipeline rather than one library"),
      cl::value_desc("folder or config"), ours};
  cl::list<std::string> parameters{
      "parameter", cl::desc("A value for a pipeline's parameter group"),
      cl::value_desc("group:name=npy"), ours};
  cl::opt<std::string> weights{
      "weights", cl::desc("Its weights, unless they are linked in"),
      cl::value_desc("ptd"), ours};
  cl::opt<std::string> function{
      "function", cl::desc("The one to run (default: the only one, or main)"),
      cl::value_desc("name"), ours};
  cl::list<std::string> inputs{
      "input", cl::desc("One for each input; it may hold a batch"),
      cl::value_desc("[name=]npy"), ours};
  cl::list<std::string> outputs{
      "output", cl::desc("One for each output (default: print them)"),
      cl::value_desc("[name=]npy"), ours};
};
} // namespace

static std::vector<NamedType> describePorts(ArrayRef<CrimpPort> ports) {
  std::vector<NamedType> types;
  for (const CrimpPort &port : ports)
    types.push_back({port.name, getArrayType(port)});
  return types;
}

static Error runBatch(const CrimpFunction *function, Batch &batch) {
  const CrimpFunctionInfo &info = *crimpFunctionInfo(function);
  AlignedBytes arena(info.arenaBytes);
  for (int64_t call = 0; call < batch.size(); ++call) {
    SmallVector<const void *> inputs;
    SmallVector<void *> outputs;
    for (size_t port = 0; port < info.inputCount; ++port)
      inputs.push_back(batch.getInput(port, call).data());
    for (size_t port = 0; port < info.outputCount; ++port)
      outputs.push_back(batch.getOutput(port, call).data());
    if (CrimpStatus status = crimpInvoke(function, arena.data(), arena.size(),
                                         inputs.data(), outputs.data()))
      return createStringError(Twine(info.name) +
                               " failed: " + crimpStatusMessage(status));
  }
  return Error::success();
}

static Error runLibrary(const Flags &flags) {
  Expected<LoadedLibrary> library =
      LoadedLibrary::open(flags.library, flags.weights);
  if (!library)
    return library.takeError();
  Expected<const CrimpFunction *> function = library->lookUp(flags.function);
  if (!function)
    return function.takeError();

  const CrimpFunctionInfo &info = *crimpFunctionInfo(*function);
  std::vector<NamedType> outputs =
      describePorts({info.outputs, info.outputCount});
  Expected<Batch> batch =
      Batch::read(flags.inputs, describePorts({info.inputs, info.inputCount}),
                  outputs, flags.outputs);
  if (!batch)
    return batch.takeError();
  if (Error error = runBatch(*function, *batch))
    return error;
  return batch->write();
}

/// Enough of each [NAME=]FILE to tell a standard stream.
static std::vector<std::string> getFiles(ArrayRef<std::string> values) {
  std::vector<std::string> files;
  for (StringRef value : values)
    files.emplace_back(value.ends_with("=-") ? "-" : value);
  return files;
}

static Error checkUsage(const Flags &flags) {
  if (flags.pipeline.empty()
          ? flags.library.empty() || !flags.parameters.empty()
          : !flags.library.empty() || !flags.weights.empty() ||
                !flags.function.empty())
    return createStringError("give either a library, with --weights and "
                             "--function, or --pipeline, with --parameter");
  if (flags.library == "-")
    return createStringError("a library cannot be loaded from standard input");
  std::vector<std::string> inputs = {flags.library, flags.weights,
                                     pipeline::findConfig(flags.pipeline)};
  for (StringRef output : flags.outputs)
    for (StringRef needed : inputs)
      if (sys::fs::equivalent(output, needed) ||
          sys::fs::equivalent(output.split('=').second, needed))
        return createStringError("--output would replace " + needed);
  append_range(inputs, getFiles(flags.inputs));
  append_range(inputs, getFiles(flags.parameters));
  return checkStreams(inputs, getFiles(flags.outputs));
}

int main(int argc, char **argv) {
  Process process("crimp-run", argc, argv);
  Flags flags;
  if (!process.parseFlags(flags.category,
                          "Runs a library from crimp-compile on .npy files\n"))
    return kWrongUsage;
  if (Error error = checkUsage(flags))
    return process.report(std::move(error), kWrongUsage);
  return process.report(flags.pipeline.empty()
                            ? runLibrary(flags)
                            : runPipeline(flags.pipeline, flags.parameters,
                                          flags.inputs, flags.outputs));
}
