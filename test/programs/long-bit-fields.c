// Clang reads and writes a packed run of bit-fields as one integer, here of 152 bits.
#include <stdio.h>
#pragma pack(1)
struct Run { int a : 29, b : 30; unsigned c : 10; int d : 20, e : 19; unsigned f : 30; int g : 13; } runs[9];

__attribute__((noinline)) long stir(int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) {
    struct Run *r = &runs[i];
    r->a = -12345 * i, r->b = 7654321 * i - 99, r->c = 500 - i, r->d = -i, r->e = 20000 * i, r->f = ~i, r->g -= i;
    if (r->c & 1) r->e++;
    sum += r->g;
  }
  return sum;
}

int main(void) {
  printf("%ld\n", stir(9));
  for (struct Run *r = runs; r < runs + 9; r++) printf("%d %d %d %d %d %d %d\n", r->a, r->b, r->c, r->d, r->e, r->f, r->g);
}
