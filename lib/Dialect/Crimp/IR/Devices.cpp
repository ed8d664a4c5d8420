//===- Devices.cpp - The table of processors ------------------------------===//

#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"
#include "crimp/Host/Internal/Words.h"

using namespace mlir;
using namespace crimp;

ArrayRef<DeviceInfo> crimp::listDevices() {
  using Isa = DeviceInfo::Isa;
  using Costs = DeviceInfo::TflmCosts;
  static constexpr DeviceInfo devices[] = {
      {"cortex-m4", "Cortex-M4", Isa::Dsp,
       Costs{/*decodeCodeBytes=*/18676, /*concatenationCodeBytes=*/3100,
             /*lut=*/4, /*huffman=*/26, /*prune=*/14, /*link=*/18}},
      {"cortex-m55", "Cortex-M55", Isa::Helium,
       Costs{/*decodeCodeBytes=*/19632, /*concatenationCodeBytes=*/3500,
             /*lut=*/4, /*huffman=*/26, /*prune=*/14, /*link=*/18}},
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
  return device && device->tflm ? *device->tflm : *listDevices().front().tflm;
}
