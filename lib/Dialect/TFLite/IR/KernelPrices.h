//===- KernelPrices.h - What each call of a kernel takes --------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_KERNELPRICES_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_KERNELPRICES_H

#include "TflmPlatform.h"

#include <mutex>

namespace crimp::tfl {

/// A planner asks about the same few calls very many times.
class KernelPrices {
public:
  struct Price {
    int64_t permanentBytes = 0;
    int64_t scratchBytes = 0;
    double time = 0;
  };

  explicit KernelPrices(const TflmPlatform &platform) : platform(platform) {}

  Price get(const KernelCall &call) {
    std::scoped_lock lock(mutex);
    auto [entry, isNew] =
        prices.try_emplace({call.op, call.decoded, call.channels});
    Price &price = entry->second;
    if (isNew) {
      KernelMemory memory = platform.getMemory(call);
      price.permanentBytes = platform.getPermanentBytes(memory);
      for (int64_t bytes : memory.scratch)
        price.scratchBytes += alignInArena(bytes);
      price.time = platform.getTime(call);
    }
    return price;
  }

private:
  const TflmPlatform &platform;
  std::mutex mutex;
  llvm::DenseMap<std::tuple<mlir::Operation *, uint32_t, int64_t>, Price>
      prices;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_KERNELPRICES_H
