//===- Setting.h - Where a model is meant to run ----------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_SUMMARY_SETTING_H
#define CRIMP_LIB_DRIVER_SUMMARY_SETTING_H

#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"

namespace crimp {

/// Each is null if it is not known.
struct Setting {
  const TargetInfo *target = nullptr;
  const DeviceInfo *device = nullptr;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_SUMMARY_SETTING_H
