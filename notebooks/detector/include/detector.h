#include <stdint.h>

struct signal {
  int length;
  const int16_t *samples;
};

int is_unclipped(const int16_t *samples, int length);
void square(const struct signal *signal, uint32_t *energy);
void accumulate(uint32_t *total, int length);

/* How many windows of WINDOW samples hold more energy than `threshold`, or -1 if the signal is clipped.
   `scratch` has one element for each sample. */
int count_loud(const struct signal *signal, uint32_t *scratch, uint32_t threshold);
