//===- crimp-run.cpp - Run compiled code on .npy files --------------------===//

#include "Batch.h"
#include "RunPipeline.h"
#include "crimp/Host/LoadedLibrary.h"
#include "crimp/Report/Report.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace crimp;

namespace {
struct Flags {
  cl::OptionCategory category{"Options"};
  cl::cat ours{category};
  cl::opt<std::string> library{cl::Positional, cl::desc("<library.so>"), ours};
  cl::opt<std::string> pipeline{
      "pipeline", cl::desc("Run this pipeline rather than one library"),
      cl::value_desc("config"), ours};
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

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  Flags flags;
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "crimp-run " CRIMP_VERSION "\n"; });
  cl::HideUnrelatedOptions(flags.category);
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Runs a library from crimp-compile on .npy files\n",
          &errs()))
    return 2;
  bool isPipeline = !flags.pipeline.empty();
  if (isPipeline ? !flags.library.empty() || !flags.weights.empty() ||
                       !flags.function.empty()
                 : flags.library.empty() || !flags.parameters.empty()) {
    WithColor::error(errs(), "crimp-run")
        << "give either a library, with --weights and --function, or "
           "--pipeline, with --parameter\n";
    return 2;
  }
  for (StringRef output : flags.outputs) {
    for (StringRef needed :
         {flags.library.getValue().c_str(), flags.weights.getValue().c_str(),
          flags.pipeline.getValue().c_str()}) {
      if (sys::fs::equivalent(output, needed) ||
          sys::fs::equivalent(output.split('=').second, needed)) {
        WithColor::error(errs(), "crimp-run")
            << "--output would replace " << escapeForTerminal(needed) << "\n";
        return 2;
      }
    }
  }
  if (Error error = isPipeline ? runPipeline(flags.pipeline, flags.parameters,
                                             flags.inputs, flags.outputs)
                               : runLibrary(flags)) {
    WithColor::error(errs(), "crimp-run")
        << escapeForTerminal(toString(std::move(error))) << "\n";
    return 1;
  }
  return 0;
}
