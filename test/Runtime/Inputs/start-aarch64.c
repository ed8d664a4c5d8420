/* All the C library that the decoders need, for Linux on AArch64. */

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

void _start(void) {
  enum { EXIT = 93 };
  register long status __asm__("x0") = main();
  register long call __asm__("x8") = EXIT;
  __asm__ volatile("svc 0" : : "r"(status), "r"(call));
}
