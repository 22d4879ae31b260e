// An access behind a call that does not return says nothing about the addresses in front of it.
#include <stdio.h>
#include <stdlib.h>

signed char bytes[4] = {-5, 7};

__attribute__((noinline)) void stop_below(int n, int limit) {
  printf("%d\n", n);
  if (n < limit) exit(0);
}

__attribute__((noinline)) int look_back(signed char *p) {
  signed char first = p[0];
  p[1] = 3;
  stop_below(first, 0);
  return p[-200000] + first / p[1];
}

int main(void) {
  printf("%d\n", look_back(bytes));
}
