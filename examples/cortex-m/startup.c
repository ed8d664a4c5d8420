/* Start-up and a console for a Cortex-M4. Both the console and the exit use
   semihosting, so they need a debugger or QEMU. */

#include "board.h"

#include <stdint.h>
#include <string.h>

enum { WRITE_STRING = 0x04, EXIT = 0x18 };
enum { EXIT_FAILED = 0x20023, EXIT_FINISHED = 0x20026 };

/* From the linker script. */
extern char dataImage[], dataStart[], dataEnd[], bssStart[], bssEnd[];
extern char stackTop[];

int main(void);

static void askHost(uintptr_t request, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = request;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void print(const char *text) { askHost(WRITE_STRING, (uintptr_t)text); }

void printNumber(int number) {
  char text[12] = {0};
  char *first = &text[sizeof text - 1];
  unsigned rest = number < 0 ? -(unsigned)number : (unsigned)number;
  do
    *--first = (char)('0' + rest % 10);
  while (rest /= 10);
  if (number < 0)
    *--first = '-';
  print(first);
}

static void stop(uintptr_t reason) {
  for (;;)
    askHost(EXIT, reason);
}

static void fault(void) {
  print("fault\n");
  stop(EXIT_FAILED);
}

void reset(void) {
  /* The floating-point unit is off until coprocessors 10 and 11 are allowed. */
  *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20;
  __asm__ volatile("dsb\n isb" ::: "memory");

  memcpy(dataStart, dataImage, (uintptr_t)dataEnd - (uintptr_t)dataStart);
  memset(bssStart, 0, (uintptr_t)bssEnd - (uintptr_t)bssStart);
  stop(main() == 0 ? EXIT_FINISHED : EXIT_FAILED);
}

__attribute__((section(".vectors"), used)) static const struct {
  void *stack;
  void (*reset)(void), (*nonMaskable)(void), (*hardFault)(void);
} vectors = {stackTop, reset, fault, fault};
