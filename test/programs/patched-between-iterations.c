// Whatever is stored over part of a value, on its way to the next iteration, is seen there.
#include <stdio.h>
#include <string.h>
#define KERNEL __attribute__((noinline)) void
KERNEL high_half(unsigned long long *v, unsigned long long *restrict o, int n) {
  for (int k = 0; k < n; k++) {
    v[k + 1] = 0x0101010101010101ull * (k + 1);
    memcpy((char *)(v + k + 1) + 4, &k, 4);
    o[k] = v[k];
  }
}
KERNEL low_half(unsigned long long *v, unsigned long long *restrict o, int n) {
  for (int k = 0; k < n; k++) {
    v[k + 1] = 0x0202020202020202ull * (k + 1);
    memcpy(v + k + 1, &k, 4);
    o[k] = v[k];
  }
}
KERNEL sometimes(unsigned long long *v, unsigned long long *restrict o, int n) {
  for (int k = 0; k < n; k++) {
    v[k + 1] = v[k] * 3 + 0x1234;
    if (k % 3) *(unsigned char *)(v + k + 1) = k;
    o[k] = v[k];
  }
}
KERNEL backward(unsigned long long *v, unsigned long long *restrict o, int n) {
  for (int k = n; k > 0; k--) {
    v[k - 1] = 0x0303030303030303ull * k;
    *(unsigned char *)(v + k - 1) = k;
    o[k - 1] = v[k];
  }
}
unsigned long long V[41], O[40];
volatile int count = 40;
void show(void) {
  for (int k = 0; k < 40; k += 3) printf("%llx ", O[k]);
  printf("\n");
}
int main(void) {
  high_half(V, O, count), show();
  low_half(V, O, count), show();
  sometimes(V, O, count), show();
  backward(V, O, count), show();
  return 0;
}
