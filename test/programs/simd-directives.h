#define PRAGMA(text) _Pragma(#text)

static inline void addAtomically(int *cell, int amount) {
#pragma omp atomic
  *cell += amount;
}

__attribute__((noinline)) static void tallyInHeader(int n, int *h, const int *p) {
#pragma omp simd
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    h[p[i] & 3] += i;
  }
}
