// A vector of `ahead` must be loaded before the store to `a`, although it is chosen only after it.
#include <stdio.h>

enum { COUNT = 100 };
static int a[COUNT + 1], keys[COUNT], out[COUNT];

__attribute__((noinline)) void shift(int n, int *restrict a, const int *restrict keys, int *restrict out) {
  for (int i = 0; i < n; i++) {
    int ahead = 1;
    a[i] = keys[i];
    if (keys[i] > 2) ahead = a[i + 1];
    out[i] = ahead;
  }
}

int main(void) {
  for (int i = 0; i < COUNT; i++) a[i] = 1000 + i, keys[i] = i % 7;
  shift(COUNT, a, keys, out);
  for (int i = 0; i < COUNT; i++) printf("%d\n", out[i]);
}
