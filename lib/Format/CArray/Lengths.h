//===- Lengths.h - The numbers that give an array's length ------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_CARRAY_LENGTHS_H
#define CRIMP_LIB_FORMAT_CARRAY_LENGTHS_H

#include "crimp/Format/CArray/Internal/CSource.h"

namespace crimp::c {

/// The bound that `array` needs in order to hold `size` bytes.
uint64_t getBound(const CVariable &array, uint64_t size);

/// The value of `length`, in its own unit, once `array` holds `size` bytes.
uint64_t getNewLength(const CVariable &length, const CVariable &array,
                      uint64_t size);

} // namespace crimp::c

#endif // CRIMP_LIB_FORMAT_CARRAY_LENGTHS_H
