//===- Atomic.h - What threads share, without an operating system -*- C++
//-*-===//

#ifndef CRIMP_LIB_RUNTIME_ATOMIC_H
#define CRIMP_LIB_RUNTIME_ATOMIC_H

#include <stdint.h>

namespace crimp::runtime {

/// A word whose store publishes all earlier writes to whoever loads it.
template <typename T>
class Atomic {
public:
#ifdef __ARM_ARCH_6M__
  // Cortex-M0 has no atomic instructions, and the builtins would need a
  // library.
  T load() const {
    T result = value;
    __asm__ volatile("dmb" ::: "memory");
    return result;
  }
  void store(T next) {
    __asm__ volatile("dmb" ::: "memory");
    value = next;
  }
  T exchange(T next) {
    uint32_t mask;
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(mask)::"memory");
    T previous = load();
    value = next;
    __asm__ volatile("msr primask, %0" ::"r"(mask) : "memory");
    return previous;
  }
#else
  T load() const { return __atomic_load_n(&value, __ATOMIC_ACQUIRE); }
  void store(T next) { __atomic_store_n(&value, next, __ATOMIC_RELEASE); }
  T exchange(T next) {
    return __atomic_exchange_n(&value, next, __ATOMIC_ACQUIRE);
  }
#endif

private:
  volatile T value;
};

} // namespace crimp::runtime

#endif // CRIMP_LIB_RUNTIME_ATOMIC_H
