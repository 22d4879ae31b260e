// A copy of a union keeps all its bytes, also where its first member is a pointer.
#include <stdio.h>

typedef union { void *pointer; unsigned long long bits; } Payload;
typedef struct { Payload as; int tag, scale; } Tagged;

enum { COUNT = 19 };
static Tagged tagged[2][COUNT];
static Payload bare[2][COUNT];

__attribute__((noinline)) void copy(int n, Tagged *to, const Tagged *from, Payload *into, const Payload *outOf) {
  for (int i = 0; i < n; i++) to[i] = from[i];
  for (int i = 0; i < n; i++) into[i] = outOf[i];
}

int main(void) {
  for (int i = 0; i < COUNT; i++) tagged[0][i].as.bits = bare[0][i].bits = 0x9e3779b97f4a7c15ull * (i + 1);
  copy(COUNT, tagged[1], tagged[0], bare[1], bare[0]);
  for (int i = 0; i < COUNT; i++) printf("%llx %llx\n", tagged[1][i].as.bits, bare[1][i].bits);
}
