// Calls reach the program's own functions, and the rest of the C library does not.
#include <stddef.h>
int printf(const char *, ...);
int fputs(const char *, void *);
int fputc(int, void *);
char *strcpy(char *, const char *);
char *strchr(const char *, int);
extern void *stdout;
static int calls;
size_t strlen(const char *text) { return calls++, 100; }
void *memchr(const void *bytes, int c, size_t n) { return calls++, (void *)0; }
int putchar(int c) { return calls++; }
int puts(const char *text) { return calls++; }
void printString(const char *text) { calls++; }
double sin(double x) { return calls++, x + 1; }
float expf(float x) { return calls++, x + 2; }
void *memset(void *to, int c, size_t n) {
  for (size_t i = 0; i < n; i++) ((char *)to)[i] = c;
  return to;
}
void *memmove(void *to, const void *from, size_t n) { return calls++, to; }
static char pool[64];
static void *malloc(size_t n) { return calls++, pool; }
static void exit(int status) { calls += status; }
static int abort(void) { return calls++; }
char text[300], copy[8];
volatile int count = 200;
int main(void) {
  printf("plain line\n");
  printf("!");
  fputs("fputs\n", stdout);
  fputc('c', stdout);
  strcpy(copy, text + 1);
  memset(text, 'x', count);
  for (int i = 0; i < count; i++) text[i] = text[i + 1];
  printf(" %s %d\n", strchr(text + 196, 'x'), calls);
  memmove(copy, text, count / 50);
  printf("%g %g %d %d\n", sin(1), expf(1), (int)strlen(text), copy[0]);
  exit(10);
  abort();
  return (malloc(1) == pool) + calls;
}
