#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct { int key, order; } Entry;

static int by_key(const void *a, const void *b) { return ((const Entry *)a)->key - ((const Entry *)b)->key; }

static void sorting(void) {
  Entry entries[23];
  for (int i = 0; i < 23; i++) entries[i] = (Entry){rand() % 7, i};
  qsort(entries, 0, sizeof(Entry), by_key);
  qsort(entries, 23, sizeof(Entry), by_key);
  for (int i = 0; i < 23; i++) printf("%d:%d ", entries[i].key, entries[i].order);
  for (Entry wanted = {-1, 0}; wanted.key < 8; wanted.key++)
    putc(bsearch(&wanted, entries, 23, sizeof(Entry), by_key) ? 'y' : 'n', stdout);
}

static void strings(void) {
  char text[32], padded[8];
  strcat(strcpy(text, "one, "), "two");
  for (char *c = text; *c; c++) *c = isalpha(*c) ? toupper(*c) : *c;
  fprintf(stdout, "\n%s %s %s %d %d\n", text, strchr(text, ','), strstr(text, "TW"), !strstr(text, "OW"), !strchr(text, 0));
  printf("%d %d %d\n", strcmp(text, "ONE") > 0, strncmp(text, "ONLY", 2), strcmp(text, "\xe9") < 0);
  strncpy(padded, text + 5, sizeof padded);
  fwrite(padded, 2, 4, stdout);
  fputs(text, stdout);
  for (int c = 0; c < 128; c++)
    putchar('0' + !!isdigit(c) + 2 * !!isspace(c) + 4 * !!ispunct(c) + 8 * !!isupper(c) + 16 * !!isxdigit(c) + (tolower(c) != c));
  fflush(stdout);
}

int main(void) {
  clock_t start = clock();
  sorting();
  strings();
  double whole, values[] = {-2.5, -3, INFINITY};
  for (int i = 0; i < 3; i++) {
    double fraction = modf(values[i], &whole);
    printf("\n%g %g", fraction, whole);
  }
  double parts[] = {-0.0, 1, -48.5, 0x1p-1070, 0x1.fp1023};
  for (int i = 0; i < 5; i++) {
    int exponent, narrow;
    double fraction = frexp(parts[i], &exponent);
    float single = frexpf(i * 1e-40f, &narrow);
    printf("\n%g %d %g %d", fraction, exponent, single, narrow);
  }
  srand(-5);
  printf("\n%d %ld %d\n", rand(), lround(values[0]), clock() >= start);
  return 0;
}
