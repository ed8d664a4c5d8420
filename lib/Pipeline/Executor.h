//===- Executor.h - A thread for each stage ---------------------*- C++ -*-===//
//
// All requests stand in one queue, and each stage counts how many it has
// finished. What lies between two stages' counts is the queue of that edge. So
// every input of a request travels with it, and results cannot change places.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_PIPELINE_EXECUTOR_H
#define CRIMP_LIB_PIPELINE_EXECUTOR_H

#include "Device.h"
#include "Graph.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace crimp::pipeline {

/// An error that the C API reports under a status of its own.
struct StatusError : llvm::ErrorInfo<StatusError, llvm::StringError> {
  StatusError(CrimpPipelineStatus status, const llvm::Twine &message)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()), status(status) {}

  static char ID; // NOLINT(readability-identifier-naming): LLVM looks for it.
  CrimpPipelineStatus status;
};

class Executor {
public:
  static llvm::Expected<std::unique_ptr<Executor>>
  start(Graph graph, const CrimpPipelineOptions &options);
  ~Executor();

  const Graph &getGraph() const { return graph; }
  size_t getPendingCount() const;
  uint64_t getCompletedCount() const;

  struct Value {
    PortIndex port;
    const void *data;
    size_t bytes;
  };
  /// Sets all or none.
  llvm::Error set(llvm::ArrayRef<Value> values);
  llvm::Error get(PortIndex port, void *data, size_t bytes) const;
  llvm::Error run(int64_t timeout);
  llvm::Error collect(void *const *outputs, int64_t timeout);
  void close();

private:
  /// For each stage, the tensor at each of its inputs.
  using InputTable = std::vector<std::vector<TensorRef>>;
  struct Request {
    InputTable inputs;
    std::vector<TensorRef> outputs;
    /// Once it is set, the remaining stages pass the request on untouched.
    std::string failure;
  };
  struct Worker {
    Device *device = nullptr;
    uint64_t finished = 0;
    std::condition_variable wake;
    std::vector<uint8_t> staging;
    std::thread thread;
  };

  Executor(Graph graph, const CrimpPipelineOptions &options);
  llvm::Error findDevices(llvm::ArrayRef<CrimpDevice> offered);
  llvm::Error checkSize(PortIndex port, size_t bytes) const;
  llvm::Error checkAllSet() const;
  llvm::Error await(std::unique_lock<std::mutex> &lock, int64_t timeout,
                    llvm::function_ref<bool()> isReady);
  uint64_t countCompleted() const;

  bool canRun(size_t stage) const;
  llvm::Expected<std::vector<TensorRef>> invoke(size_t stage,
                                                std::vector<TensorRef> inputs);
  void deliver(size_t stage, Request &request,
               llvm::ArrayRef<TensorRef> outputs);
  void work(size_t stage);

  const Graph graph;
  const size_t queueDepth;
  const size_t maxPending;
  /// Before all that holds tensors, so that it is destroyed after them.
  std::deque<Device> devices;
  std::deque<Worker> workers;

  /// Guards what follows, and each worker's count.
  mutable std::mutex mutex;
  std::condition_variable callers;
  InputTable current;
  std::deque<Request> requests;
  uint64_t collected = 0;
  bool closed = false;
};

} // namespace crimp::pipeline

#endif // CRIMP_LIB_PIPELINE_EXECUTOR_H
