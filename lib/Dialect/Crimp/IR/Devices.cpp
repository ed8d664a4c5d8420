//===- Devices.cpp - The table of processors ------------------------------===//

#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"
#include "crimp/Host/Internal/Words.h"

using namespace mlir;
using namespace crimp;

ArrayRef<DeviceInfo> crimp::listDevices() {
  using Isa = DeviceInfo::Isa;
  using Costs = DeviceInfo::TflmCosts;
  static constexpr DeviceInfo devices[] = {
      {"generic", "any processor", Isa::Vector, std::nullopt},
      {"cortex-m0", "Cortex-M0", Isa::Thumb1, std::nullopt},
      {"cortex-m4", "Cortex-M4", Isa::Dsp,
       Costs{/*decodeCodeBytes=*/18676, /*concatenationCodeBytes=*/3100,
             /*lut=*/3.4, /*huffman=*/26, /*prune=*/17, /*link=*/24.1}},
      {"cortex-m7", "Cortex-M7", Isa::Dsp, std::nullopt},
      {"cortex-m33", "Cortex-M33", Isa::Dsp, std::nullopt},
      {"cortex-m55", "Cortex-M55", Isa::Helium,
       Costs{/*decodeCodeBytes=*/19632, /*concatenationCodeBytes=*/3500,
             /*lut=*/5.8, /*huffman=*/26, /*prune=*/16, /*link=*/23}},
      {"cortex-m85", "Cortex-M85", Isa::Helium, std::nullopt},
      {"rv32imc", "RV32IMC", Isa::RiscV, std::nullopt},
  };
  return devices;
}

std::string crimp::listTflmDeviceNames() {
  SmallVector<StringRef> names;
  for (const DeviceInfo &device : listDevices())
    if (device.tflm)
      names.push_back(device.name);
  return listAlternatives(names);
}

const DeviceInfo *crimp::findDevice(StringRef name) {
  const DeviceInfo *found =
      llvm::find_if(listDevices(), [&](const DeviceInfo &device) {
        return device.name == name;
      });
  return found == listDevices().end() ? nullptr : found;
}

const DeviceInfo *crimp::findDevice(ModuleOp module) {
  auto name = module->getAttrOfType<StringAttr>(kDeviceAttr);
  return name ? findDevice(name.getValue()) : nullptr;
}

const DeviceInfo::TflmCosts &crimp::getTflmCosts(const DeviceInfo *device) {
  return *(device && device->tflm ? device : findDevice("cortex-m4"))->tflm;
}
