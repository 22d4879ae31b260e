// A load or store that both arms of a branch make, under different types, may still meet an access of either type.
#include <stdio.h>
#include <stdlib.h>
typedef int __attribute__((may_alias)) any_int;
__attribute__((noinline)) int load(int *p, float *f, int plain) {
  *f = 1.0f;
  int got = plain ? *p + 1 : *(any_int *)p + 2;
  *f = 2.0f;
  return got;
}
__attribute__((noinline)) float store(int *p, float *f, int plain) {
  *f = 1.0f;
  if (plain) *p = 5;
  else *(any_int *)p = 0x40400000;
  return *f;
}
int main(void) {
  void *cell = malloc(4);
  printf("%d\n", load(cell, cell, 0));
  printf("%g\n", store(cell, cell, 0));
  return 0;
}
