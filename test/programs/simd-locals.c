// What a loop's body declares is a new object in each iteration, under `omp simd` as under `assume_safety`.
#include <stdio.h>
#define KEPT __attribute__((noinline))
enum { N = 37 };
typedef struct { int v[6]; } Row;
int in[N], out[N];

static int pick(int x) { int t[2] = {x, 2 * x}; return t[x & 1]; }
static void fill(int *t, int x) { t[x & 1] = x; t[~x & 1] = 3; }
KEPT static void triple(int *x) { *x *= 3; }
static Row rowOf(int x) { Row r = {{x, 1, -x, 2, x * x, 3}}; return r; }
KEPT static int fromCopy(Row r, int x) { r.v[x & 3] += x; return r.v[x >> 1 & 3]; }

#define LOOP(promise) _Pragma(promise) for (int i = 0; i < n; i++)
#define KERNELS(name, promise) \
  KEPT void name(int n, int *o, const int *p) { \
    LOOP(promise) { int t[2] = {p[i], 2 * p[i]}; o[i] = t[p[i] & 1]; } \
    LOOP(promise) o[i] += (int[]){i, p[i], 5, -i}[p[i] & 3]; \
    LOOP(promise) { int x = p[i]; triple(&x); o[i] += x; } \
    LOOP(promise) { int t[2]; fill(t, p[i]); o[i] += t[i & 1]; } \
    LOOP(promise) o[i] += pick(p[i]); \
    LOOP(promise) { int t[n]; t[p[i] % 3] = i; o[i] += t[p[i] % 3]; } \
    LOOP(promise) o[i] += rowOf(p[i]).v[i & 3]; \
    LOOP(promise) o[i] += fromCopy(rowOf(p[i]), i); \
    /* A jump past the declaration leaves the array without lifetime markers. */ \
    LOOP(promise) { if (i < 0) goto inside; int t[4]; inside: t[p[i] >> 2 & 3] = i; o[i] += t[p[i] >> 2 & 3]; } \
  }
KERNELS(simd, "omp simd")
KERNELS(assumeSafety, "clang loop vectorize(assume_safety)")

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
  printf("%u\n", hash);
}
int main(void) {
  for (int i = 0; i < N; i++) in[i] = i * 7 + i / 5;
  simd(N, out, in), show();
  assumeSafety(N, out, in), show();
  return 0;
}
