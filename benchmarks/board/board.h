/* What the harness needs of an emulated board. */

#ifndef CRIMP_BENCHMARKS_BOARD_H
#define CRIMP_BENCHMARKS_BOARD_H

#include <stdint.h>

/* Asks the emulator for a service, by the numbers of Arm's semihosting. */
int32_t board_call(uint32_t service, const void *arguments);
/* A counter that rises with the instructions executed. */
uint32_t board_ticks(void);
/* Executes twice `count` instructions, and a few more. */
void board_spin(uint32_t count);
uint32_t *board_stack_pointer(void);

/* These two are the harness's. Neither returns. */
void harness_run(void);
void harness_exit(uint32_t status);

#endif /* CRIMP_BENCHMARKS_BOARD_H */
