// A union keeps all its bits when it is copied, passed or returned, whichever member comes first.
#include <stdio.h>
#define NOINLINE __attribute__((noinline))
typedef union { void *pointer; long number; double real; } Payload;
typedef struct { Payload as; int tag; } Value;
typedef union { float real; unsigned bits; } Word;

int target = 7;
Value values[3] = {{{.number = 0x123456789abcdef}, 0}, {{.real = 2.5}, 1}, {{.pointer = &target}, 2}};
Word words[4] = {{.bits = 0x7fa00001}, {.bits = 0xffffffff}, {.bits = 0x7f800001}, {.bits = 5}};

NOINLINE void reverse(Value *v, int n) {
  for (int i = 0; i < n / 2; i++) { Value t = v[i]; v[i] = v[n - 1 - i]; v[n - 1 - i] = t; }
}
NOINLINE void follow(Value *v) { Value t = *v; if (t.tag == 2) ++*(int *)t.as.pointer; *v = t; }
NOINLINE Payload same(Payload x) { return x; }
NOINLINE Value retagged(Value x, int *by) { x.tag += *by; return x; }
static Value inlined(Value x) { return x; }
NOINLINE void mark(Word *w, int n) {
  for (int i = 0; i < n; i++) { Word t = w[i]; if (i == 3) t.real = 1; w[i] = t; }
}

int main(void) {
  reverse(values, 3);
  for (int i = 0; i < 3; i++) {
    follow(&values[i]);
    values[i].as = same(values[i].as);
    values[i] = inlined(retagged(values[i], &target));
  }
  printf("%d %g %lx %d\n", *(int *)values[0].as.pointer, values[1].as.real, values[2].as.number, values[2].tag);
  mark(words, 4);
  for (int i = 0; i < 4; i++) printf("%x\n", words[i].bits);
}
