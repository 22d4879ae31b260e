// Weak symbols, aliases, ifuncs, common symbols and thread-locals mean what a linker makes of them.
#include <stdio.h>
extern int missing __attribute__((weak));
extern int absent(int) __attribute__((weak));
extern unsigned long strlen(const char *) __attribute__((weak));
extern int abs(int) __attribute__((weak));
static int other(void) __attribute__((weakref("nowhere")));
static int (*hooks[])(int) = {absent, abs};
int *pointer = &missing;

__attribute__((weak)) int fallback(int x) { return x + 1; }
int real(int x) { return 2 * x; }
int strong(int) __attribute__((alias("real")));
int soft(int) __attribute__((weak, alias("real")));
int chained(int) __attribute__((alias("strong")));
int cells[4] = {1, 2, 3, 4};
extern int view[4] __attribute__((weak, alias("cells")));
int (*table[])(int) = {strong, soft, chained};
int *inner = &view[2];

static int resolved;
static int triple(int x) { return 3 * x; }
static void *resolve(void) { resolved++; return triple; }
int chosen(int) __attribute__((ifunc("resolve")));

__attribute__((common)) int shared[8];
_Thread_local int local = 5;
static _Thread_local int zeros[40];

int main(void) {
  printf("%d %d %d %d\n", &missing != 0, absent != 0, other != 0, pointer != 0);
  printf("%d %d %d\n", strlen != 0, hooks[0] != 0, hooks[1] ? hooks[1](-4) : -1);
  int sum = 0;
  for (int i = 0; i < 40; i++) {
    if (&missing) sum += missing;
    if (absent) sum += absent(i);
    zeros[i] += i + local;
  }
  cells[1] = 7;
  view[1] += 1;
  printf("%d %d %d %d %d\n", fallback(1), strong(2), soft(3), chained(4), cells[1]);
  printf("%d %d %d %d %d\n", table[0](1), table[1](2), table[2](3), *inner, table[1] == real);
  printf("%d %d %d\n", chosen(1), chosen(2), resolved);
  shared[3] += 2;
  return sum + shared[3] + zeros[39];
}
