// Loops of the kinds that scalable vectors must handle. `main` prints what they give.
#include <stdio.h>
enum { N = 203 };
int a[N], b[N], at[N], fields[2 * N];
short narrow[N];

__attribute__((noinline)) void mirror(int n, int *restrict to, const int *from) {
  for (int i = 0; i < n; i++) to[i] = from[n - 1 - i] + i;
}
__attribute__((noinline)) int differences(int n, int *restrict to, const int *from) {
  int last = 5;
  for (int i = 0; i < n; i++) {
    to[i] = from[i] - last;
    last = from[i];
  }
  return last;
}
__attribute__((noinline)) void pairs(int n, int *restrict to, const int *from) {
  for (int i = 0; i < n; i++) {
    to[2 * i] = from[i] * 3;
    to[2 * i + 1] = from[i] ^ i;
  }
}
__attribute__((noinline)) int gathered(int n, const int *table, const int *places, const int *both) {
  int sum = 5;
  for (int i = 0; i < n; i++) sum += table[places[i]] * 3 + both[2 * i] * both[2 * i + 1];
  return sum;
}
__attribute__((noinline)) void masked(int n, short *restrict to, const int *from) {
  for (int i = 0; i < n; i++)
    if (from[i] > 3) to[i] = from[i];
}
__attribute__((noinline)) void shifted(int n, int *to, const int *from) {
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

int main(void) {
  for (int i = 0; i < N; i++) a[i] = i * 37 % 23, at[i] = i * 5 % N;
  mirror(N, b, a);
  int last = differences(N, a, b);
  pairs(N, fields, a);
  masked(N, narrow, a);
  for (int gap = 0; gap < 40; gap += 3) shifted(N - 40, b + gap, b);
  unsigned hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + narrow[i] + b[i];
  printf("%d %d %u\n", last, gathered(N, a, at, fields), hash);
}
