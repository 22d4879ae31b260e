// An alias or an ifunc with a name of the C library is the program's own function.
int printf(const char *, ...);
float shifted(float x) { return x + 50; }
static void *resolve(void) { return shifted; }
float sinf(float) __attribute__((ifunc("resolve")));
float cosf(float) __attribute__((weak, alias("shifted")));
float floorf(float) __attribute__((alias("shifted")));
float in[64], out[64];
int main(void) {
  for (int i = 0; i < 64; i++) in[i] = i + 0.5f;
  for (int i = 0; i < 64; i++) out[i] = sinf(in[i]) + cosf(in[i]) + floorf(in[i]);
  printf("%g %g %g\n", out[0], out[9], out[63]);
  return 0;
}
