//===- Device.cpp - Memory on the host or elsewhere -----------------------===//

#include "Device.h"

#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;
using namespace crimp::pipeline;

CrimpDevice Device::getHostCalls(int32_t id) {
  // A cache line each, so that two stages never write to the same one.
  auto allocate = [](void *, size_t bytes) {
    return std::aligned_alloc(64, alignTo(bytes + 1, 64));
  };
  auto release = [](void *, void *memory) { std::free(memory); };
  auto copy = [](void *, void *to, const void *from, size_t bytes) {
    std::memcpy(to, from, bytes);
    return 0;
  };
  return {CRIMP_DEVICE_CPU, id, allocate, release, copy, copy, nullptr};
}

Device::~Device() {
  for (const auto &[bytes, blocks] : spare)
    for (void *memory : blocks)
      calls.release(calls.context, memory);
}

Error Device::fail(StringRef action, size_t bytes) const {
  return createStringError("the device " + getName().str() + " cannot " +
                           action + " " + Twine(bytes) + " bytes");
}

Expected<TensorRef> Device::allocate(size_t bytes) {
  void *memory = nullptr;
  {
    std::lock_guard lock(mutex);
    if (std::vector<void *> &blocks = spare[bytes]; !blocks.empty()) {
      memory = blocks.back();
      blocks.pop_back();
    }
  }
  if (!memory)
    memory = calls.allocate(calls.context, bytes);
  if (!memory)
    return fail("allocate", bytes);
  return TensorRef(new Tensor{this, memory, bytes},
                   [this](const Tensor *tensor) {
                     std::lock_guard lock(mutex);
                     spare[tensor->bytes].push_back(tensor->memory);
                     delete tensor;
                   });
}

Expected<TensorRef> Device::upload(const void *host, size_t bytes) {
  Expected<TensorRef> tensor = allocate(bytes);
  if (tensor &&
      calls.upload(calls.context, (*tensor)->memory, host, bytes) != 0)
    return fail("upload", bytes);
  return tensor;
}

Error Device::download(const Tensor &tensor, void *host) {
  if (calls.download(calls.context, host, tensor.memory, tensor.bytes) != 0)
    return fail("download", tensor.bytes);
  return Error::success();
}

Expected<TensorRef> Device::receive(const TensorRef &tensor,
                                    std::vector<uint8_t> &staging) {
  Device &source = *tensor->device;
  if (&source == this || (getName().isHost() && source.getName().isHost()))
    return tensor;
  if (source.getName().isHost())
    return upload(tensor->memory, tensor->bytes);
  if (getName().isHost()) {
    Expected<TensorRef> copy = allocate(tensor->bytes);
    if (copy)
      if (Error error = source.download(*tensor, (*copy)->memory))
        return error;
    return copy;
  }
  staging.resize(std::max(staging.size(), tensor->bytes));
  if (Error error = source.download(*tensor, staging.data()))
    return error;
  return upload(staging.data(), tensor->bytes);
}
