// Masked accesses of lanes that are wider than any of wasm's.
#include <stdio.h>

#define KERNEL __attribute__((noinline)) void
#define IN_VECTORS _Pragma("clang loop vectorize_width(4)") for (int i = 0; i < N; i++)
enum { N = 23 };
typedef unsigned __int128 Wide;

KERNEL fill(Wide *restrict a, const int *restrict c, Wide x) { IN_VECTORS if (c[i] > 2) a[i] = x + i; }
KERNEL pick(Wide *restrict a, const Wide *restrict b, const int *restrict c) { IN_VECTORS a[i] += c[i] > 1 ? b[i] : 7; }
KERNEL move(Wide *restrict a, const Wide *restrict b, const int *restrict c) { IN_VECTORS if (c[i] > 0) a[c[i]] = b[c[i] + i / 2]; }
KERNEL pack(Wide *restrict a, const Wide *restrict b, const int *restrict c) {
  long k = 0;
  IN_VECTORS if (c[i] & 1) a[k++] = b[i];
}

int main(void) {
  Wide a[N] = {0}, b[N] = {0};
  int c[N];
  for (int i = 0; i < N; i++) c[i] = i * 5 % 7;
  fill(b, c, (Wide)9 << 64 | 5);
  pick(a, b, c);
  move(a, b, c);
  pack(b, a, c);
  for (int i = 0; i < N; i++) printf("%d %d %d %d\n", (int)(a[i] >> 64), (int)a[i], (int)(b[i] >> 64), (int)b[i]);
}
