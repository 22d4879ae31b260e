// A linear item takes the values that the loop gives it without the directive, whatever the types of its counter and step.
#include <stdio.h>
#define PRAGMA(text) _Pragma(#text)
enum { N = 37 };
int table[4 * N];
long out[N];

static void show(long last) {
  unsigned long hash = last;
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
  printf("%lx\n", hash);
}

#define WALK(name, Counter, stride, Item, first, Step, step, value)           \
  __attribute__((noinline)) static void name(Counter n, Step given) {         \
    Item x = first;                                                           \
    PRAGMA(omp simd linear(x : step))                                         \
    for (Counter i = 0; i < n; i += stride) {                                 \
      out[i] = value;                                                         \
      x += step;                                                              \
    }                                                                         \
    show(value);                                                              \
  }
#define COUNTERS(name, ...)                                                   \
  WALK(name##Int, int, 1, __VA_ARGS__)                                        \
  WALK(name##Strided, int, 4, __VA_ARGS__)                                    \
  WALK(name##Unsigned, unsigned, 1, __VA_ARGS__)                              \
  WALK(name##Long, long, 1, __VA_ARGS__)                                      \
  WALK(name##Size, unsigned long, 1, __VA_ARGS__)
#define RUN(name, step) name##Int(N, step), name##Strided(N, step), name##Unsigned(N, step), name##Long(N, step), name##Size(N, step)

COUNTERS(back, int *, table + 3 * N, int, -2, *x)
COUNTERS(pointer, int *, table + 2 * N, short, given, *x)
COUNTERS(down, long, 5, int, -2, x)
COUNTERS(wide, long, 5, int, given, x)
COUNTERS(golden, unsigned long, 5, int, 0x9e3779b9u, x)
COUNTERS(large, long, 5, unsigned, given, x)
COUNTERS(spanning, int, -2000000000, int, given, x)
COUNTERS(wrapping, unsigned, 5, int, given, x)
COUNTERS(narrow, unsigned char, 5, long, given, x)

int main(void) {
  for (int i = 0; i < 4 * N; i++) table[i] = i * i;
  RUN(back, 0), RUN(pointer, -1), RUN(pointer, 1), RUN(down, 0), RUN(wide, -3), RUN(wide, 2000000000), RUN(golden, 0);
  RUN(large, 4000000000u), RUN(spanning, 100000000), RUN(wrapping, 2000000000), RUN(wrapping, -7), RUN(narrow, -77);
  return 0;
}
