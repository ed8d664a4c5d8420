//===- OlderGlibc.cpp - What glibc 2.27 lacks -----------------------------===//
//
// These definitions take the place of glibc's inside libcrimp.so, which exports
// none of them. They are for x86-64; see OlderGlibc.cmake.
//
//===----------------------------------------------------------------------===//

#include <cstdint>
#include <cstdlib>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" {

// 2.29 gave these new versions, which differ only in not calling matherr.
double firstExp(double);
double firstLog(double);
double firstLog2(double);
double firstPow(double, double);
asm(".symver firstExp, exp@GLIBC_2.2.5");
asm(".symver firstLog, log@GLIBC_2.2.5");
asm(".symver firstLog2, log2@GLIBC_2.2.5");
asm(".symver firstPow, pow@GLIBC_2.2.5");

double exp(double x) noexcept { return firstExp(x); }
double log(double x) noexcept { return firstLog(x); }
double log2(double x) noexcept { return firstLog2(x); }
double pow(double x, double y) noexcept { return firstPow(x, y); }

// From 2.32. While it is false, libstdc++ counts references atomically.
char isSingleThreaded asm("__libc_single_threaded") = 0;

// From 2.33; they were inline before. The structure is the kernel's own.
int stat(const char *path, struct stat *status) noexcept {
  return int(syscall(SYS_stat, path, status));
}
int lstat(const char *path, struct stat *status) noexcept {
  return int(syscall(SYS_lstat, path, status));
}
int fstat(int file, struct stat *status) noexcept {
  return int(syscall(SYS_fstat, file, status));
}

// From 2.36, where it also aborts if the kernel has nothing to give.
uint32_t arc4random() noexcept {
  uint32_t number = 0;
  if (getentropy(&number, sizeof(number)) != 0)
    std::abort();
  return number;
}
}
