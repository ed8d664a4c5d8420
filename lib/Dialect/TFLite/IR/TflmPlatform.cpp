//===- TflmPlatform.cpp - One build of TFLM on one processor --------------===//

#include "CmsisNn.h"
#include "KernelCosts.h"
#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

const TflmPlatform &TflmPlatform::get(const DeviceInfo *device) {
  static const std::vector<CmsisNnPlatform> platforms(listCores().begin(),
                                                      listCores().end());
  for (const CmsisNnPlatform &platform : platforms)
    if (device && device->name == platform.getCore().device)
      return platform;
  return getHostPlatform();
}

int64_t TflmPlatform::sumFullRecords(Operation *op) const {
  int64_t bytes = 0;
  for (ValueRange values :
       {ValueRange(op->getOperands()), ValueRange(op->getResults())})
    for (Value value : values)
      if (isa<RankedTensorType>(value.getType()))
        bytes += getFullRecordBytes(value);
  return bytes;
}
