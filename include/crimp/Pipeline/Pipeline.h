/*===- Pipeline.h - Run stages side by side, a thread each --------*- C -*-===*\
|*                                                                            *|
|* Hosted. Any thread may make any call, but none may overlap with destroying *|
|* the pipeline. docs/pipelines.md is the manual.                             *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef CRIMP_PIPELINE_PIPELINE_H
#define CRIMP_PIPELINE_PIPELINE_H

#include "crimp/Runtime/Library.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CrimpPipelineStatus {
  CrimpPipelineOk = 0,
  /// A faulty configuration, an unknown name, a wrong size or a failed device.
  CrimpPipelineError,
  /// A stage failed on this request. Later requests go on.
  CrimpPipelineStageFailed,
  CrimpPipelineTimedOut,
  CrimpPipelineClosed
} CrimpPipelineStatus;

/// Why this thread's last call failed; valid until its next failure.
const char *crimpPipelineLastError(void);

/*===-- Making a pipeline -------------------------------------------------===*/

typedef struct CrimpStage {
  const CrimpPort *inputs;
  size_t inputCount;
  const CrimpPort *outputs;
  size_t outputCount;
  /// Gets memory of the stage's device, and returns null or why it failed.
  const char *(*run)(void *context, const void *const *inputs,
                     void *const *outputs);
  void *context;
} CrimpStage;

/// DLPack's type for the host, which needs no CrimpDevice.
#define CRIMP_DEVICE_CPU 1

/// Memory that the host may be unable to address. Several threads may call
/// these at once. They fail by returning null or a number other than 0.
typedef struct CrimpDevice {
  int32_t type;
  int32_t id;
  void *(*allocate)(void *context, size_t bytes);
  void (*release)(void *context, void *memory);
  int (*upload)(void *context, void *memory, const void *host, size_t bytes);
  int (*download)(void *context, void *host, const void *memory, size_t bytes);
  void *context;
} CrimpDevice;

/// Zero means the default for each.
typedef struct CrimpPipelineOptions {
  const CrimpDevice *devices;
  size_t deviceCount;
  /// How far a stage may run ahead of one that it feeds (4).
  size_t queueDepth;
  /// How many requests may wait to be collected (1024).
  size_t maxPending;
  /// Hears of a `cpu_affinity` that this machine cannot honour.
  void (*warn)(void *context, const char *message);
  void *warnContext;
} CrimpPipelineOptions;

typedef struct CrimpPipeline CrimpPipeline;

/// From the text of a `pipeline_config`. The stages' ports and contexts must
/// outlive the pipeline. `options` may be null. Returns null on an error.
CrimpPipeline *crimpPipelineCreate(const char *json, const CrimpStage *stages,
                                   size_t stageCount,
                                   const CrimpPipelineOptions *options);

/// From a `config` file or its folder. The stages are libraries from
/// crimp-compile.
CrimpPipeline *crimpPipelineLoad(const char *path,
                                 const CrimpPipelineOptions *options);

/// Makes calls that wait, now or later, return CrimpPipelineClosed. Requests
/// that are complete can still be collected.
void crimpPipelineClose(CrimpPipeline *pipeline);

/// Waits for the stages that are running, and drops what is pending.
void crimpPipelineDestroy(CrimpPipeline *pipeline);

/*===-- Requests ----------------------------------------------------------===*/

/// Copies a value, which serves every later request until it is set again.
CrimpPipelineStatus crimpPipelineSetInput(CrimpPipeline *pipeline,
                                          const char *name, const void *data,
                                          size_t bytes);
CrimpPipelineStatus crimpPipelineGetInput(CrimpPipeline *pipeline,
                                          const char *name, void *data,
                                          size_t bytes);

typedef struct CrimpParameter {
  const char *name;
  const void *data;
  size_t bytes;
} CrimpParameter;

/// Sets all or none, for the requests that start after this call.
CrimpPipelineStatus crimpPipelineSetParameters(CrimpPipeline *pipeline,
                                               const char *group,
                                               const CrimpParameter *parameters,
                                               size_t count);

/// Timeouts are in milliseconds.
#define CRIMP_PIPELINE_FOREVER (-1)

/// Starts a request. It waits only while `maxPending` are uncollected.
CrimpPipelineStatus crimpPipelineRun(CrimpPipeline *pipeline, int64_t timeout);

/// Waits for the oldest request, and copies each of its outputs to the host.
CrimpPipelineStatus crimpPipelineGetOutputs(CrimpPipeline *pipeline,
                                            void *const *outputs,
                                            int64_t timeout);

/*===-- Counts and look-ups -----------------------------------------------===*/

size_t crimpPipelineStageCount(const CrimpPipeline *pipeline);
size_t crimpPipelineInputCount(const CrimpPipeline *pipeline);
size_t crimpPipelineOutputCount(const CrimpPipeline *pipeline);
/// Started, but not yet collected.
size_t crimpPipelinePendingCount(const CrimpPipeline *pipeline);
/// Through all stages, ever.
uint64_t crimpPipelineCompletedCount(const CrimpPipeline *pipeline);

/// These give null past the last.
const char *crimpPipelineInputName(const CrimpPipeline *pipeline, size_t index);
const CrimpPort *crimpPipelineOutputPort(const CrimpPipeline *pipeline,
                                         size_t index);

/// In these, any result may be null.
CrimpPipelineStatus crimpPipelineFindInput(const CrimpPipeline *pipeline,
                                           const char *name, size_t *stage,
                                           const CrimpPort **port);
CrimpPipelineStatus crimpPipelineFindGroup(const CrimpPipeline *pipeline,
                                           const char *group, size_t *stage);
CrimpPipelineStatus crimpPipelineFindParameter(const CrimpPipeline *pipeline,
                                               const char *group,
                                               const char *name,
                                               const CrimpPort **port);
CrimpPipelineStatus crimpPipelineStageDevice(const CrimpPipeline *pipeline,
                                             size_t stage, int32_t *type,
                                             int32_t *id);

#ifdef __cplusplus
}
#endif

#endif // CRIMP_PIPELINE_PIPELINE_H
