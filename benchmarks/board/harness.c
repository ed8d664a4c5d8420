/* Runs a generated model that is called "model", and measures it.

   The file "job" has a Job, and then the inputs of each run. The file "result"
   gets the outputs of each run, and then the Figures. Nothing here calls a
   library, so that all which the model needs of one counts as the model's. */

#include "board.h"

enum { OPEN = 1, WRITE = 5, READ = 6, EXIT = 0x20 };
enum { MOST_PORTS = 256, MOST_LAYERS = 1024, GUARD_BYTES = 256 };
enum { PAINTED_WORDS = 4096, PAINT = 0x5AFE57AC, SPINS = 500000 };
enum { SUCCESS, BAD_FILE, BAD_STATUS, FAULT, OVERRUN };

typedef struct {
  uint32_t runs, arena_bytes, state_bytes, inputs, outputs;
  struct {
    uint32_t offset, bytes;
  } ports[MOST_PORTS];
} Job;

typedef struct {
  uint32_t spin_ticks, run_ticks, stack_bytes;
  /* The last is for the time outside any layer. */
  struct {
    uint32_t ticks, visits;
  } layers[MOST_LAYERS + 1];
} Figures;

void model_reset(void *state);
int model_run(void *arena, void *state);
extern uint8_t free_memory[];

/* The emulator's memory starts as zeros. */
static Job job;
static Figures figures;
static uint32_t current_layer, last_ticks;

void harness_exit(uint32_t status) {
  const uint32_t arguments[] = {0x20026, status};
  board_call(EXIT, arguments);
}

static uint32_t open_file(const char *name, uint32_t length, uint32_t mode) {
  const uint32_t arguments[] = {(uint32_t)name, mode, length};
  return (uint32_t)board_call(OPEN, arguments);
}

static void transfer(uint32_t service, uint32_t file, void *data,
                     uint32_t bytes) {
  const uint32_t arguments[] = {file, (uint32_t)data, bytes};
  if (board_call(service, arguments) != 0)
    harness_exit(BAD_FILE);
}

/* A profiled model calls this before each layer. */
__attribute__((noinline)) void harness_enter(uint32_t layer) {
  figures.layers[current_layer].ticks += board_ticks() - last_ticks;
  ++figures.layers[current_layer].visits;
  current_layer = layer < MOST_LAYERS ? layer : MOST_LAYERS;
  last_ticks = board_ticks();
}

static void measure_run(uint8_t *arena, uint8_t *state) {
  volatile uint32_t *const top = board_stack_pointer();
  for (uint32_t i = 1; i <= PAINTED_WORDS; ++i)
    *(top - i) = PAINT;
  const uint32_t start = board_ticks();
  const int status = model_run(arena, state);
  figures.run_ticks = board_ticks() - start;
  harness_enter(MOST_LAYERS);
  if (status != 0)
    harness_exit(BAD_STATUS);
  for (uint32_t i = 1; i <= PAINTED_WORDS; ++i)
    if (*(top - i) != PAINT && 4 * i > figures.stack_bytes)
      figures.stack_bytes = 4 * i;
}

void harness_run(void) {
  const uint32_t in = open_file("job", 3, 1), out = open_file("result", 6, 5);
  transfer(READ, in, &job, sizeof job);
  const uint32_t start = board_ticks();
  board_spin(SPINS);
  figures.spin_ticks = board_ticks() - start;

  uint8_t *const state = free_memory;
  uint8_t *const arena = state + ((job.state_bytes + 15) & ~15U) + GUARD_BYTES;
  model_reset(state);
  current_layer = MOST_LAYERS;
  for (uint32_t run = 0; run < job.runs; ++run) {
    volatile uint8_t *const guarded = arena - GUARD_BYTES;
    for (uint32_t i = 0; i < job.arena_bytes + 2 * GUARD_BYTES; ++i)
      guarded[i] = (uint8_t)(i + run);
    for (uint32_t i = 0; i < job.inputs; ++i)
      transfer(READ, in, arena + job.ports[i].offset, job.ports[i].bytes);
    measure_run(arena, state);
    for (uint32_t i = 0, j = GUARD_BYTES + job.arena_bytes; i < GUARD_BYTES;
         ++i, ++j)
      if (guarded[i] != (uint8_t)(i + run) || guarded[j] != (uint8_t)(j + run))
        harness_exit(OVERRUN);
    for (uint32_t i = job.inputs; i < job.inputs + job.outputs; ++i)
      transfer(WRITE, out, arena + job.ports[i].offset, job.ports[i].bytes);
  }
  transfer(WRITE, out, &figures, sizeof figures);
  harness_exit(SUCCESS);
}
