//===- DeviceInfo.h - All that crimp knows of a processor -------*- C++ -*-===//
//
// A target names the runtime, and a device the processor that runs it.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_DIALECT_CRIMP_INTERNAL_DEVICEINFO_H
#define CRIMP_DIALECT_CRIMP_INTERNAL_DEVICEINFO_H

#include "mlir/IR/BuiltinOps.h"

namespace crimp {

constexpr llvm::StringLiteral kDeviceAttr = "crimp.device";

struct DeviceInfo {
  /// The instructions that kernels can use.
  enum class Isa : uint8_t { Vector, Thumb1, RiscV, Dsp, Helium };

  /// What TFLM with CMSIS-NN costs, in bytes of code and in instructions.
  struct TflmCosts {
    int64_t decodeCodeBytes = 0;
    int64_t concatenationCodeBytes = 0;
    /// To decode one element; a LUT's is that of its unrolled paths.
    double lut = 0;
    double huffman = 0;
    double prune = 0;
    /// To follow one link between Huffman tables.
    double link = 0;
  };

  llvm::StringRef name;
  /// For reports.
  llvm::StringRef title;
  Isa isa = Isa::Vector;
  /// Absent where crimp has no model of TFLM.
  std::optional<TflmCosts> tflm;
};

llvm::ArrayRef<DeviceInfo> listDevices();
/// Of those that have a model of TFLM, such as "cortex-m4 or cortex-m55".
std::string listTflmDeviceNames();

/// These give null if there is no such device.
const DeviceInfo *findDevice(llvm::StringRef name);
const DeviceInfo *findDevice(mlir::ModuleOp module);

/// `device` may be null. Code takes flash on any device, so its sizes are then
/// those of the most common one.
const DeviceInfo::TflmCosts &getTflmCosts(const DeviceInfo *device);

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_INTERNAL_DEVICEINFO_H
