//===- Device.h - Memory on the host or elsewhere ---------------*- C++ -*-===//

#ifndef CRIMP_LIB_PIPELINE_DEVICE_H
#define CRIMP_LIB_PIPELINE_DEVICE_H

#include "crimp/Pipeline/Config.h"

#include <map>
#include <memory>
#include <mutex>

namespace crimp::pipeline {

class Device;

/// Filled once, and then only read, so any number of requests may share it.
struct Tensor {
  Device *device;
  void *memory;
  size_t bytes;
};
using TensorRef = std::shared_ptr<const Tensor>;

/// It must outlive its tensors, whose memory it keeps for the next ones.
class Device {
public:
  explicit Device(const CrimpDevice &calls) : calls(calls) {}
  Device(const Device &) = delete;
  ~Device();

  static CrimpDevice getHostCalls(int32_t id);
  DeviceName getName() const { return {calls.type, calls.id}; }

  llvm::Expected<TensorRef> allocate(size_t bytes);
  llvm::Expected<TensorRef> upload(const void *host, size_t bytes);
  llvm::Error download(const Tensor &tensor, void *host);
  /// `tensor` itself if this device can address it. Otherwise a copy, which
  /// goes by way of `staging` if neither end is the host.
  llvm::Expected<TensorRef> receive(const TensorRef &tensor,
                                    std::vector<uint8_t> &staging);

private:
  llvm::Error fail(llvm::StringRef action, size_t bytes) const;

  CrimpDevice calls;
  std::mutex mutex;
  std::map<size_t, std::vector<void *>> spare;
};

} // namespace crimp::pipeline

#endif // CRIMP_LIB_PIPELINE_DEVICE_H
