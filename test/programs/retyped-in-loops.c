// A store of another type may reuse allocated bytes, so it stays after the earlier loads and stores of them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define KEPT __attribute__((noinline))
enum { N = 70 };

KEPT void storeOverStore(float *f, int *w, int n) { for (int i = 0; i < n; i++) { f[i] = i; w[i] = i * 3; } }
KEPT int storeOverLaterLoad(float *f, int *w, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) { f[i] = i; sum += w[i]; }
  return sum;
}
KEPT int storeOverGather(float *f, int *w, const short *restrict at, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) { f[i] = i; sum += w[at[i]]; }
  return sum;
}
KEPT int convertPairs(float *f, int *w, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) { sum += w[2 * i]; f[2 * i] = 1; sum += w[2 * i + 1]; f[2 * i + 1] = 2; }
  return sum;
}
KEPT void convertColumns(float *f, int *w, int rows) {
  for (int j = 0; j < 8; j++)
    for (int r = 0; r < rows; r++) f[r * 8 + j] = w[r * 8 + j];
}
KEPT void countThenMark(int *count, float *marks, const short *restrict at, int n) {
  for (int i = 0; i < n; i++) { if (at[i] < 9) *count += 1; marks[i] = 2; }
}

static int *fresh(void) {
  int *words = malloc(4 * 4 * N);
  for (int i = 0; i < 4 * N; i++) words[i] = i;
  return words;
}
static void show(int result, const void *memory) {
  unsigned hash = 0;
  for (int i = 0; i < 4 * 4 * N; i++) hash = hash * 31 + ((const unsigned char *)memory)[i];
  printf("%d %u\n", result, hash);
}

int main(void) {
  short next[N];
  for (int i = 0; i < N; i++) next[i] = i + 1;
  int *p;
  p = fresh(); storeOverStore((float *)p, p + 1, N); show(0, p);
  p = fresh(); storeOverStore((float *)p + 1, p, N); show(0, p);
  p = fresh(); show(storeOverLaterLoad((float *)p, p + 1, N), p);
  p = fresh(); show(storeOverGather((float *)p, p, next, N), p);
  p = fresh(); show(convertPairs((float *)p, p, N), p);
  p = fresh(); convertColumns((float *)p, p, 20); show(0, p);
  p = fresh(); countThenMark(p + 30, (float *)p, next, N); show(0, p);
  return 0;
}
