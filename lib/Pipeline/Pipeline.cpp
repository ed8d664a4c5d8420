//===- Pipeline.cpp - The C API of the pipeline executor ------------------===//

#include "Executor.h"
#include "LoadStages.h"

using namespace llvm;
using namespace crimp::pipeline;

struct CrimpPipeline {
  /// First, so that the libraries are unloaded after the threads have ended.
  LoadedStages stages;
  std::unique_ptr<Executor> executor;

  const Graph &getGraph() const { return executor->getGraph(); }
};

static thread_local std::string lastError;

static CrimpPipelineStatus report(Error error) {
  CrimpPipelineStatus status = CrimpPipelineOk;
  handleAllErrors(std::move(error), [&](const ErrorInfoBase &info) {
    status = info.isA<StatusError>()
                 ? static_cast<const StatusError &>(info).status
                 : CrimpPipelineError;
    lastError = info.message();
  });
  return status;
}

/// Reports the error of `value`, or else that of `use(*value)`.
template <typename T, typename Use>
static CrimpPipelineStatus report(Expected<T> value, Use use) {
  return report(value ? use(*value) : value.takeError());
}

template <typename T>
static Error give(T *result, T value) {
  if (result)
    *result = value;
  return Error::success();
}

static CrimpPipeline *start(Expected<LoadedStages> stages,
                            const CrimpPipelineOptions *options) {
  auto pipeline = std::make_unique<CrimpPipeline>();
  if (report(std::move(stages).moveInto(pipeline->stages)) != CrimpPipelineOk)
    return nullptr;
  CrimpPipelineStatus status = report(
      Graph::link(pipeline->stages.connections, pipeline->stages.stages),
      [&](Graph &graph) {
        return Executor::start(std::move(graph),
                               options ? *options : CrimpPipelineOptions())
            .moveInto(pipeline->executor);
      });
  return status == CrimpPipelineOk ? pipeline.release() : nullptr;
}

const char *crimpPipelineLastError() { return lastError.c_str(); }

CrimpPipeline *crimpPipelineCreate(const char *json, const CrimpStage *stages,
                                   size_t stageCount,
                                   const CrimpPipelineOptions *options) {
  Expected<Connections> connections = parseConnections(json, "pipeline_config");
  if (!connections)
    return start(connections.takeError(), options);
  return start(
      LoadedStages{std::move(*connections), {}, {stages, stages + stageCount}},
      options);
}

CrimpPipeline *crimpPipelineLoad(const char *path,
                                 const CrimpPipelineOptions *options) {
  return start(LoadedStages::load(path), options);
}

void crimpPipelineClose(CrimpPipeline *pipeline) {
  pipeline->executor->close();
}

void crimpPipelineDestroy(CrimpPipeline *pipeline) { delete pipeline; }

CrimpPipelineStatus crimpPipelineSetInput(CrimpPipeline *pipeline,
                                          const char *name, const void *data,
                                          size_t bytes) {
  return report(pipeline->getGraph().findInput(name), [&](PortIndex port) {
    return pipeline->executor->set(Executor::Value{port, data, bytes});
  });
}

CrimpPipelineStatus crimpPipelineGetInput(CrimpPipeline *pipeline,
                                          const char *name, void *data,
                                          size_t bytes) {
  return report(pipeline->getGraph().findInput(name), [&](PortIndex port) {
    return pipeline->executor->get(port, data, bytes);
  });
}

CrimpPipelineStatus crimpPipelineSetParameters(CrimpPipeline *pipeline,
                                               const char *group,
                                               const CrimpParameter *parameters,
                                               size_t count) {
  if (count == 0)
    return report(
        createStringError("no parameter of \"" + Twine(group) + "\" is given"));
  SmallVector<Executor::Value> values;
  for (const CrimpParameter &parameter : ArrayRef(parameters, count)) {
    Expected<PortIndex> port =
        pipeline->getGraph().findParameter(group, parameter.name);
    if (!port)
      return report(port.takeError());
    values.push_back({*port, parameter.data, parameter.bytes});
  }
  return report(pipeline->executor->set(values));
}

CrimpPipelineStatus crimpPipelineRun(CrimpPipeline *pipeline, int64_t timeout) {
  return report(pipeline->executor->run(timeout));
}

CrimpPipelineStatus crimpPipelineGetOutputs(CrimpPipeline *pipeline,
                                            void *const *outputs,
                                            int64_t timeout) {
  return report(pipeline->executor->collect(outputs, timeout));
}

size_t crimpPipelineStageCount(const CrimpPipeline *pipeline) {
  return pipeline->getGraph().stages.size();
}

size_t crimpPipelineInputCount(const CrimpPipeline *pipeline) {
  return pipeline->getGraph().inputs.size();
}

size_t crimpPipelineOutputCount(const CrimpPipeline *pipeline) {
  return pipeline->getGraph().outputs.size();
}

size_t crimpPipelinePendingCount(const CrimpPipeline *pipeline) {
  return pipeline->executor->getPendingCount();
}

uint64_t crimpPipelineCompletedCount(const CrimpPipeline *pipeline) {
  return pipeline->executor->getCompletedCount();
}

const char *crimpPipelineInputName(const CrimpPipeline *pipeline,
                                   size_t index) {
  const Graph &graph = pipeline->getGraph();
  return index < graph.inputs.size() ? graph.inputs[index].name.c_str()
                                     : nullptr;
}

const CrimpPort *crimpPipelineOutputPort(const CrimpPipeline *pipeline,
                                         size_t index) {
  const Graph &graph = pipeline->getGraph();
  return index < graph.outputs.size() ? &graph.getOutput(graph.outputs[index])
                                      : nullptr;
}

CrimpPipelineStatus crimpPipelineFindInput(const CrimpPipeline *pipeline,
                                           const char *name, size_t *stage,
                                           const CrimpPort **port) {
  const Graph &graph = pipeline->getGraph();
  return report(graph.findInput(name), [&](PortIndex found) {
    return joinErrors(give(stage, found.stage),
                      give(port, &graph.getInput(found)));
  });
}

CrimpPipelineStatus crimpPipelineFindGroup(const CrimpPipeline *pipeline,
                                           const char *group, size_t *stage) {
  return report(pipeline->getGraph().findGroup(group),
                [&](size_t found) { return give(stage, found); });
}

CrimpPipelineStatus crimpPipelineFindParameter(const CrimpPipeline *pipeline,
                                               const char *group,
                                               const char *name,
                                               const CrimpPort **port) {
  const Graph &graph = pipeline->getGraph();
  return report(graph.findParameter(group, name), [&](PortIndex found) {
    return give(port, &graph.getInput(found));
  });
}

CrimpPipelineStatus crimpPipelineStageDevice(const CrimpPipeline *pipeline,
                                             size_t stage, int32_t *type,
                                             int32_t *id) {
  if (stage >= crimpPipelineStageCount(pipeline))
    return report(
        createStringError("the pipeline has no stage " + Twine(stage)));
  DeviceName device = pipeline->getGraph().stages[stage].config.device;
  return report(joinErrors(give(type, device.type), give(id, device.id)));
}
