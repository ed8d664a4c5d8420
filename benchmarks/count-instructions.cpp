//===- count-instructions.cpp - Firmware that counts the decoders' work ---===//
//
// Prints the instructions that each record takes to decode, one to a line. It
// needs QEMU's MPS2 board with `-icount shift=0`, and the records in its PSRAM.
//
//===----------------------------------------------------------------------===//

#include "Records.h"

extern "C" {
#include "board.h"
}

using namespace crimp::bench;

struct SysTick {
  uint32_t control, reload, value;
};

// The linker is told where these are.
extern volatile SysTick sysTick;
extern const uint8_t records[], recordsEnd[];
extern uint8_t output[];

constexpr uint32_t kTickMask = 0xffffff;
constexpr uint32_t kCountProcessorClock = 5;
/// An instruction takes a nanosecond, and the clock runs at 25 MHz.
constexpr uint32_t kInstructionsPerTick = 40;

int main() {
  sysTick.reload = kTickMask;
  sysTick.control = kCountProcessorClock;
  for (const uint8_t *next = records; next < recordsEnd;) {
    Record record(next);
    uint32_t start = sysTick.value;
    bool decoded = record.decode(output);
    uint32_t ticks = (start - sysTick.value) & kTickMask;
    if (!decoded || !record.matches(output))
      return 1;
    printNumber(ticks * kInstructionsPerTick);
    print("\n");
  }
  return 0;
}
