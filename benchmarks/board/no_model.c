/* Stands in for the model in the firmware that its flash is measured against.
 */

void model_reset(void *state) { (void)state; }

int model_run(void *arena, void *state) {
  (void)arena, (void)state;
  return 0;
}
