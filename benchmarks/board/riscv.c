/* QEMU's virt board, with a 32-bit RISC-V core. */

#include "board.h"

__asm__(".pushsection .start, \"ax\"\n"
        ".option push\n"
        ".option arch, +zicsr\n"
        ".global board_reset\n"
        "board_reset:\n"
        "  la sp, stack_top\n"
        "  la t0, 1f\n"
        "  csrw mtvec, t0\n"
        "  tail harness_run\n"
        ".balign 4\n"
        "1:li a0, 3\n"
        "  tail harness_exit\n"
        ".option pop\n"
        ".popsection");

int32_t board_call(uint32_t service, const void *arguments) {
  register uint32_t first __asm__("a0") = service;
  register const void *second __asm__("a1") = arguments;
  __asm__ volatile(".balign 16\n"
                   ".option push\n"
                   ".option norvc\n"
                   "slli zero, zero, 0x1f\n"
                   "ebreak\n"
                   "srai zero, zero, 7\n"
                   ".option pop"
                   : "+r"(first)
                   : "r"(second)
                   : "memory");
  return (int32_t)first;
}

/* The machine timer. */
uint32_t board_ticks(void) { return *(volatile uint32_t *)0x0200BFF8; }

void board_spin(uint32_t count) {
  __asm__ volatile("1: addi %0, %0, -1\nbnez %0, 1b" : "+r"(count));
}

uint32_t *board_stack_pointer(void) {
  uint32_t *pointer;
  __asm__ volatile("mv %0, sp" : "=r"(pointer));
  return pointer;
}
