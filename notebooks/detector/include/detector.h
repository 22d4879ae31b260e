#include <stdint.h>

struct signal {
  int length;
  const int16_t *samples;
};

void square(const struct signal *signal, uint32_t *energy);
void accumulate(uint32_t *total, int length);

/* How many windows of WINDOW samples hold more energy than `threshold`. `scratch` has one element for each sample. */
int count_loud(const struct signal *signal, uint32_t *scratch, uint32_t threshold);
