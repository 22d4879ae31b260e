// An OpenMP directive counts in a header or a macro as it does in the file itself.
#include "simd-directives.h"
#include <stdio.h>
#define KEPT __attribute__((noinline))
enum { N = 67 };
int in[N], bins[8];

KEPT void throughHelper(int n, int *h, const int *p) {
#pragma omp simd
  for (int i = 0; i < n; i++) addAtomically(&h[p[i] & 3], i);
}
KEPT void fromMacro(int n, int *h, const int *p) {
  PRAGMA(omp simd)
  for (int i = 0; i < n; i++) {
    PRAGMA(omp atomic) h[p[i] & 3] += i;
  }
}
KEPT void shiftedSection(int n, int *h, const int *p) {
  PRAGMA(omp simd reduction(+ : h[2:4]))
  for (int i = 0; i < n; i++) h[2 + (p[i] & 3)] += i;
}

static void show(void) { printf("%d %d %d %d\n", bins[0], bins[1], bins[3], bins[5]); }
int main(void) {
  for (int i = 0; i < N; i++) in[i] = i / 3;
  throughHelper(N, bins, in), show();
  tallyInHeader(N, bins, in), show();
  fromMacro(N, bins, in), show();
  shiftedSection(N, bins, in), show();
  return 0;
}
