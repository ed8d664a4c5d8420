/* All the C library that the runtime and its tests need, for Linux on AArch64. */

#include <stddef.h>

int main(void);

void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int value, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)to)[i] = (char)value;
  return to;
}

static long callLinux(long number, long first, const void *second,
                      size_t third) {
  register long x0 __asm__("x0") = first;
  register const void *x1 __asm__("x1") = second;
  register size_t x2 __asm__("x2") = third;
  register long x8 __asm__("x8") = number;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
  return x0;
}

enum { READ = 63, WRITE = 64, EXIT = 93 };

long read(int file, void *bytes, size_t count) {
  return callLinux(READ, file, bytes, count);
}

long write(int file, const void *bytes, size_t count) {
  return callLinux(WRITE, file, bytes, count);
}

void _start(void) { callLinux(EXIT, main(), NULL, 0); }
