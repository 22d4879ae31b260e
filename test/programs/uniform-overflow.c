// An op with two results, whose operands are the same in all lanes of an outer loop.
#include <stdio.h>

__attribute__((noinline)) void overflows(int n, int m, unsigned char *restrict out, const unsigned char *restrict a) {
#pragma omp simd simdlen(4)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) {
      unsigned char low;
      out[j * m + i] = __builtin_mul_overflow(a[i], a[i + 1], &low) + 2 * (low + j);
    }
}

int main(void) {
  unsigned char a[] = {3, 200, 1, 16, 16, 15}, out[9 * 5];
  overflows(9, 5, out, a);
  for (int k = 0; k < 9 * 5; k++) printf("%d ", out[k]);
}
