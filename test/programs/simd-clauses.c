// Each lane has its own copy of a private or reduction item, though clang puts its one copy in the access group.
#include <stdio.h>
#define KEPT __attribute__((noinline))
enum { N = 67 };
typedef struct { int bins[4]; long total; } Tally;
static void add(Tally *into, const Tally *from) {
  for (int k = 0; k < 4; k++) into->bins[k] += from->bins[k];
  into->total += from->total;
}
#pragma omp declare reduction(tally : Tally : add(&omp_out, &omp_in)) initializer(omp_priv = {{0}, 0})
int in[N], out[N], scratch[4], counter;

KEPT int localArray(int n, const int *restrict p) {
  int h[4] = {0};
#pragma omp simd reduction(+ : h[:4])
  for (int i = 0; i < n; i++) h[p[i] & 3] += 1;
  return h[0] * 100 + h[3];
}
KEPT void section(int n, int m, int *h, const int *p) {
#pragma omp simd reduction(+ : h[1:m])
  for (int i = 0; i < n; i++) h[1 + (p[i] & 3)] += i;
}
static void bump(int *h, int at) { h[at] += 3; }
KEPT int fixedSection(int n, const int *p) {
  int h[8] = {0};
#pragma omp simd reduction(+ : h[2:4])
  for (int i = 0; i < n; i++) bump(h, 2 + (p[i] & 3));
  return h[2] * 1000 + h[5];
}
KEPT void globalArray(int n, const int *p) {
#pragma omp simd reduction(max : scratch)
  for (int i = 0; i < n; i++) if (scratch[p[i] & 3] < p[i] % 50) scratch[p[i] & 3] = p[i] % 50;
}
KEPT long userDeclared(int n, const int *p) {
  Tally t = {{1, 2, 3, 4}, 5};
#pragma omp simd reduction(tally : t)
  for (int i = 0; i < n; i++) { t.bins[p[i] & 3] += 2; t.total += p[i]; }
  return t.bins[1] + 1000 * t.total;
}
KEPT void privateArray(int n, int *o, const int *p) {
  int t[4];
#pragma omp simd private(t)
  for (int i = 0; i < n; i++) { t[p[i] >> 2 & 3] = i; o[i] = t[p[i] >> 2 & 3] + 1; }
}
KEPT int lastArray(int n, int *o, const int *p) {
  int t[2];
#pragma omp simd lastprivate(t)
  for (int i = 0; i < n; i++) { t[p[i] & 1] = i; t[~p[i] & 1] = -i; o[i] = t[p[i] >> 1 & 1]; }
  return t[0] * 3 + t[1];
}
KEPT void throughPointer(int n, int *o, const int *p) {
  int t[4], u[4], *both[2];
#pragma omp simd private(t, u, both)
  for (int i = 0; i < n; i++) {
    both[0] = t;
    both[1] = u;
    int *chosen = both[p[i] & 1];
    chosen[p[i] >> 3 & 3] = i;
    o[i] = chosen[p[i] >> 3 & 3];
  }
}
KEPT static int peek(const int *p) { return *p; }
KEPT int linear(int n, int *o) {
  int j = 3;
#pragma omp simd linear(j : 2)
  for (counter = 0; counter < n; counter++) { o[counter] = peek(&j) + peek(&counter); j += 2; }
  return j + counter;
}
KEPT int collapsed(int rows, const int *p) {
  int h[4] = {0};
#pragma omp simd collapse(2) reduction(+ : h)
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < 8; c++) h[p[r * 8 + c] >> 4 & 3] += c;
  return h[2];
}
KEPT void scans(int n, int *o, const int *p) {
  int s = 1;
#pragma omp simd reduction(inscan, + : s)
  for (int i = 0; i < n; i++) {
    s += p[i];
#pragma omp scan inclusive(s)
    o[i] = s;
  }
#pragma omp simd reduction(inscan, + : s)
  for (int i = 0; i < n; i++) {
    o[i] ^= s;
#pragma omp scan exclusive(s)
    s += p[i];
  }
}
KEPT void safeLength(int n, int *o) {
#pragma omp simd safelen(4)
  for (int i = 4; i < n; i++) o[i] = o[i - 4] + i;
}
KEPT void ordered(int n, int *o) {
#pragma omp simd
  for (int i = 1; i < n; i++) {
#pragma omp ordered simd
    o[i] += o[i - 1] & 15;
  }
}
static void orphaned(int *o, int i) {
#pragma omp ordered simd
  o[i] += o[i - 1] & 7;
}
KEPT void orderedInHelper(int n, int *o) {
#pragma omp simd
  for (int i = 1; i < n; i++) orphaned(o, i);
}
KEPT void atomic(int n, int *h, const int *p) {
#pragma omp simd
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    h[p[i] & 3] += 1;
  }
}

static void show(long result) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
  printf("%ld %u\n", result, hash);
}
int main(void) {
  for (int i = 0; i < N; i++) in[i] = i * 7 + i / 5;
  show(localArray(N, in));
  section(N, 4, out, in), show(0);
  show(fixedSection(N, in));
  globalArray(N, in), show(scratch[0] + 100 * scratch[1] + 10000 * scratch[2]);
  show(userDeclared(N, in));
  privateArray(N, out, in), show(0);
  show(lastArray(N, out, in));
  throughPointer(N, out, in), show(0);
  show(linear(N, out));
  show(collapsed(8, in));
  scans(N, out, in), show(0);
  safeLength(N, out), show(0);
  ordered(N, out), show(0);
  orderedInHelper(N, out), show(0);
  atomic(N, out, in), show(0);
  return 0;
}
