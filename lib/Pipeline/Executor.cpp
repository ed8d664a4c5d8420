//===- Executor.cpp - A thread for each stage -----------------------------===//

#include "Executor.h"

#include "llvm/ADT/STLExtras.h"

#include <pthread.h>

using namespace llvm;
using namespace crimp::pipeline;

char StatusError::ID;

//===----------------------------------------------------------------------===//
// Starting and stopping
//===----------------------------------------------------------------------===//

static bool pin(std::thread &thread, ArrayRef<unsigned> cpus) {
#ifdef __linux__
  cpu_set_t set;
  CPU_ZERO(&set);
  for (unsigned cpu : cpus)
    CPU_SET(cpu, &set);
  return pthread_setaffinity_np(thread.native_handle(), sizeof(set), &set) == 0;
#else
  return false;
#endif
}

Executor::Executor(Graph linked, const CrimpPipelineOptions &options)
    : graph(std::move(linked)),
      queueDepth(options.queueDepth ? options.queueDepth : 4),
      maxPending(options.maxPending ? options.maxPending : 1024),
      workers(graph.stages.size()) {
  for (const Graph::Stage &stage : graph.stages)
    current.emplace_back(stage.code.inputCount);
}

Error Executor::findDevices(ArrayRef<CrimpDevice> offered) {
  for (const CrimpDevice &calls : offered) {
    if (!calls.allocate || !calls.release || !calls.upload || !calls.download)
      return createStringError("the device %d,%d lacks a function", calls.type,
                               calls.id);
    devices.emplace_back(calls);
  }
  for (size_t i = 0; i < workers.size(); ++i) {
    const Connections::Stage &config = graph.stages[i].config;
    auto found = find_if(devices, [&](const Device &device) {
      return device.getName() == config.device;
    });
    if (found == devices.end() && !config.device.isHost())
      return createStringError(config.place + ".dev: there is no device " +
                               config.device.str());
    workers[i].device =
        found != devices.end()
            ? &*found
            : &devices.emplace_back(Device::getHostCalls(config.device.id));
  }
  return Error::success();
}

Expected<std::unique_ptr<Executor>>
Executor::start(Graph graph, const CrimpPipelineOptions &options) {
  std::unique_ptr<Executor> executor(new Executor(std::move(graph), options));
  if (Error error =
          executor->findDevices({options.devices, options.deviceCount}))
    return error;
  for (auto [index, stage] : enumerate(executor->graph.stages)) {
    std::thread &thread = executor->workers[index].thread;
    thread = std::thread(&Executor::work, executor.get(), index);
    if (!stage.config.affinity.empty() && !pin(thread, stage.config.affinity) &&
        options.warn)
      options.warn(options.warnContext,
                   (stage.config.place +
                    ".cpu_affinity: none of these CPUs is "
                    "available, so the stage is not pinned")
                       .c_str());
  }
  return executor;
}

void Executor::close() {
  std::lock_guard lock(mutex);
  closed = true;
  callers.notify_all();
  for (Worker &worker : workers)
    worker.wake.notify_one();
}

Executor::~Executor() {
  close();
  for (Worker &worker : workers)
    if (worker.thread.joinable())
      worker.thread.join();
}

//===----------------------------------------------------------------------===//
// The callers' side
//===----------------------------------------------------------------------===//

static std::string describe(const Graph &graph, PortIndex port) {
  for (const Graph::Input &input : graph.inputs)
    if (input.target.stage == port.stage && input.target.port == port.port)
      return "the input \"" + input.name + "\"";
  return "the parameter \"" + std::string(graph.getInput(port).name) +
         "\" of stage " + std::to_string(port.stage);
}

uint64_t Executor::countCompleted() const {
  uint64_t count = UINT64_MAX;
  for (const Worker &worker : workers)
    count = std::min(count, worker.finished);
  return count;
}

uint64_t Executor::getCompletedCount() const {
  std::lock_guard lock(mutex);
  return countCompleted();
}

size_t Executor::getPendingCount() const {
  std::lock_guard lock(mutex);
  return requests.size();
}

Error Executor::checkSize(PortIndex port, size_t bytes) const {
  if (size_t wanted = graph.getInput(port).bytes; bytes != wanted)
    return createStringError(describe(graph, port) + " has " + Twine(wanted) +
                             " bytes, not " + Twine(bytes));
  return Error::success();
}

Error Executor::set(ArrayRef<Value> values) {
  std::vector<TensorRef> tensors;
  for (const Value &value : values) {
    if (Error error = checkSize(value.port, value.bytes))
      return error;
    if (Error error = workers[value.port.stage]
                          .device->upload(value.data, value.bytes)
                          .moveInto(tensors.emplace_back()))
      return error;
  }
  std::lock_guard lock(mutex);
  for (auto [value, tensor] : zip_equal(values, tensors))
    current[value.port.stage][value.port.port] = std::move(tensor);
  return Error::success();
}

Error Executor::get(PortIndex port, void *data, size_t bytes) const {
  if (Error error = checkSize(port, bytes))
    return error;
  std::unique_lock lock(mutex);
  TensorRef tensor = current[port.stage][port.port];
  lock.unlock();
  if (!tensor)
    return createStringError(describe(graph, port) + " has not been set");
  return tensor->device->download(*tensor, data);
}

Error Executor::checkAllSet() const {
  for (auto [index, stage] : enumerate(graph.stages))
    for (auto [port, source] : enumerate(stage.sources))
      if (source != Graph::Source::Stage && !current[index][port])
        return createStringError(describe(graph, {index, port}) +
                                 " has not been set");
  return Error::success();
}

Error Executor::await(std::unique_lock<std::mutex> &lock, int64_t timeout,
                      function_ref<bool()> isReady) {
  // Beyond this, a deadline would overflow the clock.
  constexpr int64_t century = int64_t{100} * 365 * 24 * 3600 * 1000;
  auto isOver = [&] { return closed || isReady(); };
  if (timeout < 0 || timeout > century)
    callers.wait(lock, isOver);
  else
    callers.wait_for(lock, std::chrono::milliseconds(timeout), isOver);
  if (isReady())
    return Error::success();
  return closed ? make_error<StatusError>(CrimpPipelineClosed,
                                          "the pipeline is closed")
                : make_error<StatusError>(CrimpPipelineTimedOut,
                                          "the time ran out");
}

Error Executor::run(int64_t timeout) {
  std::unique_lock lock(mutex);
  if (Error error = checkAllSet())
    return error;
  // What is set while this call waits belongs to a later request.
  InputTable inputs = current;
  if (Error error = await(lock, timeout, [&] {
        return !closed && requests.size() < maxPending;
      }))
    return error;
  requests.push_back(
      {std::move(inputs), std::vector<TensorRef>(graph.outputs.size()), ""});
  for (auto [stage, worker] : zip_equal(graph.stages, workers))
    if (stage.predecessors.empty())
      worker.wake.notify_one();
  return Error::success();
}

Error Executor::collect(void *const *outputs, int64_t timeout) {
  std::unique_lock lock(mutex);
  if (Error error =
          await(lock, timeout, [&] { return countCompleted() > collected; }))
    return error;
  Request request = std::move(requests.front());
  requests.pop_front();
  ++collected;
  callers.notify_all();
  lock.unlock();

  if (!request.failure.empty())
    return make_error<StatusError>(CrimpPipelineStageFailed, request.failure);
  for (auto [index, tensor] : enumerate(request.outputs))
    if (Error error = tensor->device->download(*tensor, outputs[index]))
      return error;
  return Error::success();
}

//===----------------------------------------------------------------------===//
// The stages' side
//===----------------------------------------------------------------------===//

/// The stages that are furthest behind wait for none ahead of them, so a full
/// edge never stops the whole.
bool Executor::canRun(size_t stage) const {
  uint64_t next = workers[stage].finished;
  return next < collected + requests.size() &&
         all_of(
             graph.stages[stage].predecessors,
             [&](size_t other) { return workers[other].finished > next; }) &&
         all_of(
             graph.stages[stage].successors,
             [&](size_t other) {
               return next - workers[other].finished < queueDepth;
             });
}

Expected<std::vector<TensorRef>>
Executor::invoke(size_t index, std::vector<TensorRef> inputs) {
  const Graph::Stage &stage = graph.stages[index];
  Worker &worker = workers[index];
  SmallVector<const void *> from;
  for (TensorRef &input : inputs) {
    if (Error error =
            worker.device->receive(input, worker.staging).moveInto(input))
      return error;
    from.push_back(input->memory);
  }
  std::vector<TensorRef> outputs;
  SmallVector<void *> to;
  for (const CrimpPort &port : stage.getOutputs()) {
    if (Error error = worker.device->allocate(port.bytes)
                          .moveInto(outputs.emplace_back()))
      return error;
    to.push_back(outputs.back()->memory);
  }
  if (const char *cause =
          stage.code.run(stage.code.context, from.data(), to.data()))
    return createStringError(Twine(cause));
  return outputs;
}

void Executor::deliver(size_t stage, Request &request,
                       ArrayRef<TensorRef> outputs) {
  for (auto [tensor, consumers] :
       zip_equal(outputs, graph.stages[stage].consumers))
    for (PortIndex consumer : consumers)
      request.inputs[consumer.stage][consumer.port] = tensor;
  for (auto [source, tensor] : zip_equal(graph.outputs, request.outputs))
    if (source.stage == stage)
      tensor = outputs[source.port];
}

void Executor::work(size_t index) {
  const Graph::Stage &stage = graph.stages[index];
  Worker &worker = workers[index];
  std::unique_lock lock(mutex);
  while (true) {
    worker.wake.wait(lock, [&] { return closed || canRun(index); });
    if (closed)
      return;
    // A deque keeps it in place while others are added and removed.
    Request &request = requests[worker.finished - collected];
    if (request.failure.empty()) {
      std::vector<TensorRef> inputs = std::move(request.inputs[index]);
      lock.unlock();
      Expected<std::vector<TensorRef>> outputs =
          invoke(index, std::move(inputs));
      lock.lock();
      if (outputs)
        deliver(index, request, *outputs);
      else
        request.failure = "stage " + std::to_string(index) +
                          " failed: " + toString(outputs.takeError());
    }
    ++worker.finished;
    for (size_t neighbour :
         concat<const size_t>(stage.predecessors, stage.successors))
      workers[neighbour].wake.notify_one();
    if (stage.successors.empty())
      callers.notify_all();
  }
}
