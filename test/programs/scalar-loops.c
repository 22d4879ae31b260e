// Loops whose scalar code is tuned: ones that settle, leave early, step a generator, test a range or divide by a constant.
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
enum { N = 150 };

NOINLINE int all_below(int n, const int *a, int limit) {
  int ok = 1;
  for (int i = 0; i < n; i++) ok = ok && a[i] < limit;
  return ok;
}

NOINLINE int first_above(int n, const int *a, int limit, int found) {
  for (int i = 0; i < n; i++)
    if (found < 0 && a[i] > limit) found = i;
  return found;
}

// It goes on counting, so it has not settled.
NOINLINE int count_after(int n, const int *a, int limit) {
  int seen = 0, after = 0;
  for (int i = 0; i < n; i++)
    if (seen) after++;
    else seen = a[i] > limit;
  return after;
}

NOINLINE unsigned digit_sum(unsigned v) {
  unsigned sum = 0;
  for (; v; v /= 10) sum = sum * 3 + v % 10;
  return sum;
}

NOINLINE unsigned generate(int n, unsigned h) {
  unsigned mixed = 0;
  for (int i = 0; i < n; i++) {
    h = h * 1664525u + 1013904223u;
    mixed = mixed / 3 + h;
  }
  return mixed ^ h;
}

NOINLINE unsigned ranges(int x) {
  unsigned u = x;
  signed char c = x;
  return (x >= -3 && x < 9) | (x < 4 || x > 4) << 1 | (u > 7 && u <= 0x80000001u) << 2 | (c > 127 || c <= -100) << 3 |
         (x > 9 && x < 3) << 4 | (x <= 2147483647 && x > -2147483647) << 5;
}

NOINLINE unsigned quotients(unsigned v) {
  return v / 3 + v / 5 * 3 + v / 7 * 5 + v % 641 * 7 + v / 1000000007 * 11 + v / 0x80000001u * 13 + v % 0xfffffffeu;
}

int main(void) {
  int a[N];
  for (int i = 0; i < N; i++) a[i] = i;
  unsigned hash = 0;
  for (int n = 0; n <= N; n += n < 12 ? 1 : 23)
    for (int limit = -1; limit <= N; limit += limit < 10 ? 1 : 14) {
      hash = hash * 31 + all_below(n, a, limit) + 2 * first_above(n, a, limit, -1) + first_above(n, a, limit, 7);
      hash = hash * 31 + count_after(n, a, limit) + generate(n, limit);
    }
  printf("%u\n", hash);
  for (int shift = 0; shift <= 32; shift++)
    for (int near = -12; near <= 12; near++) {
      unsigned v = (unsigned)(1ull << shift) + near;
      hash = (hash * 31 + digit_sum(v)) * 31 + ranges(v) + 64 * quotients(v);
    }
  printf("%u\n", hash);
}
