//===- RunPipeline.cpp - Stream a batch through a pipeline ----------------===//

#include "RunPipeline.h"

#include "Batch.h"
#include "crimp/Host/LoadedLibrary.h"
#include "crimp/Pipeline/Pipeline.h"
#include "crimp/Report/Report.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace crimp;

static Error check(CrimpPipelineStatus status) {
  return status == CrimpPipelineOk
             ? Error::success()
             : createStringError(Twine(crimpPipelineLastError()));
}

static Error setParameter(CrimpPipeline *pipeline, StringRef flag) {
  auto [key, file] = flag.split('=');
  std::string group = key.split(':').first.str();
  std::string name = key.split(':').second.str();
  if (name.empty() || file.empty())
    return createStringError("--parameter=" + flag + " is not GROUP:NAME=FILE");
  const CrimpPort *port = nullptr;
  if (Error error = check(crimpPipelineFindParameter(pipeline, group.c_str(),
                                                     name.c_str(), &port)))
    return error;
  Expected<Batch> batch =
      Batch::read(file.str(), NamedType{name, getArrayType(*port)}, {}, {});
  if (!batch)
    return batch.takeError();
  if (batch->size() != 1)
    return createStringError(file + ": a parameter has one value, not a batch");
  CrimpParameter parameter{name.c_str(), batch->getInput(0, 0).data(),
                           port->bytes};
  return check(
      crimpPipelineSetParameters(pipeline, group.c_str(), &parameter, 1));
}

static Error stream(CrimpPipeline *pipeline, Batch &batch) {
  // Enough requests in flight to keep every stage busy.
  const auto window = int64_t(8 * crimpPipelineStageCount(pipeline));
  int64_t started = 0;
  for (int64_t call = 0; call < batch.size(); ++call) {
    for (; started < std::min(batch.size(), call + window); ++started) {
      for (size_t port = 0; port < crimpPipelineInputCount(pipeline); ++port) {
        ArrayRef<uint8_t> input = batch.getInput(port, started);
        if (Error error = check(crimpPipelineSetInput(
                pipeline, crimpPipelineInputName(pipeline, port), input.data(),
                input.size())))
          return error;
      }
      if (Error error =
              check(crimpPipelineRun(pipeline, CRIMP_PIPELINE_FOREVER)))
        return error;
    }
    SmallVector<void *> outputs;
    for (size_t port = 0; port < crimpPipelineOutputCount(pipeline); ++port)
      outputs.push_back(batch.getOutput(port, call).data());
    if (Error error = check(crimpPipelineGetOutputs(pipeline, outputs.data(),
                                                    CRIMP_PIPELINE_FOREVER)))
      return error;
  }
  return Error::success();
}

Error crimp::runPipeline(const std::string &config,
                         ArrayRef<std::string> parameters,
                         ArrayRef<std::string> inputFiles,
                         ArrayRef<std::string> outputFiles) {
  CrimpPipelineOptions options{};
  options.maxPending = SIZE_MAX;
  options.warn = [](void *, const char *message) {
    WithColor::warning(errs(), "crimp-run")
        << escapeForTerminal(message) << "\n";
  };
  std::unique_ptr<CrimpPipeline, void (*)(CrimpPipeline *)> owner(
      crimpPipelineLoad(config.c_str(), &options), crimpPipelineDestroy);
  CrimpPipeline *pipeline = owner.get();
  if (!pipeline)
    return check(CrimpPipelineError);
  for (StringRef parameter : parameters)
    if (Error error = setParameter(pipeline, parameter))
      return error;

  std::vector<NamedType> inputs;
  while (const char *name = crimpPipelineInputName(pipeline, inputs.size())) {
    const CrimpPort *port = nullptr;
    if (Error error =
            check(crimpPipelineFindInput(pipeline, name, nullptr, &port)))
      return error;
    inputs.push_back({name, getArrayType(*port)});
  }
  std::vector<NamedType> outputs;
  while (const CrimpPort *port =
             crimpPipelineOutputPort(pipeline, outputs.size()))
    outputs.push_back({port->name, getArrayType(*port)});

  Expected<Batch> batch = Batch::read(inputFiles, inputs, outputs, outputFiles);
  if (!batch)
    return batch.takeError();
  if (Error error = stream(pipeline, *batch))
    return error;
  return batch->write();
}
