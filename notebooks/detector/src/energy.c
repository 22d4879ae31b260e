#include "detector.h"

int is_unclipped(const int16_t *samples, int length) {
  int unclipped = 1;
  for (int i = 0; i < length; i++) unclipped = unclipped && samples[i] < INT16_MAX;
  return unclipped;
}

void square(const struct signal *signal, uint32_t *energy) {
  for (int i = 0; i < signal->length; i++) energy[i] = signal->samples[i] * signal->samples[i] >> 8;
}

void accumulate(uint32_t *total, int length) {
  for (int i = 1; i < length; i++) total[i] += total[i - 1];
}
