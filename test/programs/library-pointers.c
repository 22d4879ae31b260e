// The runtime's functions and the standard streams also work through pointers.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void *(*volatile allocate)(size_t) = malloc;
void (*volatile release)(void *) = free;
void *(*volatile copy)(void *, const void *, size_t) = memcpy;
int (*volatile print)(const char *, ...) = printf;
int (*volatile line)(const char *) = puts;
double (*volatile root)(double) = sqrt;
__attribute__((noinline)) static void report(FILE *to, const char *text) {
  fprintf(to, "[%s]", text);
  fputs(text, to);
  fputc('\n', to);
  fflush(to);
}
int main(void) {
  char *text = allocate(8);
  copy(text, "lanes", 6);
  print("%s %g\n", text, root(16));
  line(text);
  report(stdout, text);
  write(fileno(stdout), "raw\n", 4);
  release(text);
  return fwrite("ab\n", 1, 3, stdout);
}
