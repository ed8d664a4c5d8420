/* QEMU's Cortex-M boards. COUNTER is the address of a free-running counter. */

#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

enum { FAULT_STATUS = 3 };

extern uint32_t stack_top;

int32_t board_call(uint32_t service, const void *arguments) {
  register uint32_t first __asm__("r0") = service;
  register const void *second __asm__("r1") = arguments;
  __asm__ volatile("bkpt 0xab" : "+r"(first) : "r"(second) : "memory");
  return (int32_t)first;
}

uint32_t board_ticks(void) {
#ifndef __thumb2__
  REGISTER(0x40008040) = 1; /* The micro:bit's timer shows only captures. */
#endif
  return REGISTER(COUNTER);
}

void board_spin(uint32_t count) {
  __asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b"
                   : "+l"(count)
                   :
                   : "cc");
}

uint32_t *board_stack_pointer(void) {
  uint32_t *pointer;
  __asm__ volatile("mov %0, sp" : "=r"(pointer));
  return pointer;
}

void board_reset(void) {
#ifdef __thumb2__
  REGISTER(0xE000ED88) = 0xF << 20; /* Enables floats and vectors. */
  __asm__ volatile("dsb\nisb" : : : "memory");
#else
  REGISTER(0x40008508) = 3; /* The timer has 32 bits, */
  REGISTER(0x40008510) = 0; /* no prescaler, */
  REGISTER(0x40008000) = 1; /* and starts. */
#endif
  harness_run();
}

static void fault(void) { harness_exit(FAULT_STATUS); }

__attribute__((section(".start"), used)) static const struct {
  uint32_t *stack;
  void (*handlers[3])(void);
} vectors = {&stack_top, {board_reset, fault, fault}};
