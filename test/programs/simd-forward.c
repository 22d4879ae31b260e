// OpenMP lets a simd loop carry a dependence from one statement to a later one. `main` passes overlapping arrays.
#include <stdio.h>
#define KEPT __attribute__((noinline))
enum { N = 83 };
int data[4 * N], out[4 * N];

KEPT void readAhead(int n, int *to, const int *from) {
#pragma omp simd
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}
KEPT void readBehind(int n, int *to, const int *from) {
#pragma omp simd
  for (int i = 0; i < n; i++) {
    to[i] = 7 * i;
    out[i] = from[i] + from[i + 1];
  }
}
KEPT void storeTwice(int n, int *first, int *second) {
#pragma omp simd
  for (int i = 0; i < n; i++) {
    if (i & 2) first[i] = i;
    second[i] = -i;
  }
}
KEPT void fields(int n, int *to, const int *from) {
#pragma omp simd
  for (int i = 0; i < n; i++) {
    int x = out[2 * i];
    to[2 * i] = x + i;
    to[2 * i + 1] = x - i;
    out[2 * i + 1] = from[2 * i] - 3 * from[2 * i + 1];
  }
}
static void move(int *to, const int *from) { *to = *from * 3; }
KEPT void inHelper(int n, int *a) {
#pragma omp simd
  for (int i = 0; i < n; i++) move(&a[i], &a[i + 2]);
}
KEPT void staysScalar(int n, int *to, const int *from) {
#pragma omp simd simdlen(1)
  for (int i = 0; i < n; i++) {
    to[i] = i ^ 5;
    out[i] = from[i] + from[i + 1];
  }
}

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < 4 * N; i++) hash = (hash * 31 + data[i]) * 31 + out[i], data[i] = i * i;
  printf("%u\n", hash);
}
int main(void) {
  show();
  readAhead(N, data, data + 1), show();
  readBehind(N, data + 2, data), show();
  readBehind(N, data + 1, data), show();
  storeTwice(N, data + 1, data), show();
  fields(N, data + 2, data), show();
  inHelper(N, data), show();
  staysScalar(N, data + 1, data), show();
  return 0;
}
