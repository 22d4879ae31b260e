#include "detector.h"

int count_loud(const struct signal *signal, uint32_t *scratch, uint32_t threshold) {
  if (!is_unclipped(signal->samples, signal->length)) return -1;
  square(signal, scratch);
  accumulate(scratch, signal->length);
  int loud = 0;
  for (int i = WINDOW; i < signal->length; i++) loud += scratch[i] - scratch[i - WINDOW] > threshold;
  return loud;
}
