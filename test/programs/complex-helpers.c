// Complex products and quotients have the bits that GCC's runtime gives, also with infinities and at the ends of the range.
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
static unsigned long long hash;
static void mix(double x) {
  unsigned long long bits = 1;
  if (x == x) memcpy(&bits, &x, 8);
  hash = (hash ^ bits ^ bits >> 32) * 1099511628211u;
}
#define SWEEP(type, make, ...) { \
  static const type v[] = {__VA_ARGS__}; \
  enum { N = sizeof v / sizeof *v }; \
  for (int op = 0; op < 2; op++) { \
    for (int i = 0; i < N * N * N * N; i += 5) { \
      type complex z = make(v[i % N], v[i / N % N]), w = make(v[i / N / N % N], v[i / N / N / N]); \
      type complex r = op ? z / w : z * w; \
      mix(__real__ r), mix(__imag__ r); \
    } \
    printf("%llx\n", hash); \
  } }
float complex top = 4 + 2 * I, bottom = 1 - I;
int main(void) {
  top /= bottom;
  printf("%g %g\n", crealf(top), cimagf(top));
  SWEEP(float, __builtin_complex, 0, -0.0f, 1.7f, -3.3f, 1e-41f, 1e-20f, 3e25f, -FLT_MAX, INFINITY, -INFINITY, NAN)
  SWEEP(double, __builtin_complex, 0, -0.0, 1.7, -3.3, 1e-310, 1e-170, 3e200, -DBL_MAX, INFINITY, -INFINITY, NAN)
}
