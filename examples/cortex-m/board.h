/* What the firmware needs from the board. */

#ifndef BOARD_H
#define BOARD_H

/* Writes to the debugger's console. */
void print(const char *text);
void printNumber(int number);

#endif
