// Loops that move bytes between lanes, which is where selecting instructions for AVX-512 goes wrong.
typedef unsigned char u8;

int last_value(signed char *restrict out, signed char *restrict in, int n) {
  signed char last = 0;
  for (int i = 0; i < n; i++) {
    last = 16 + in[i];
    out[i] = in[i] >> 7;
  }
  return last;
}

void running_sum(u8 *restrict out, u8 *restrict in, int n) {
  u8 sum = 0;
  for (int i = 0; i < n; i++) out[i] = sum += in[i];
}

void fill_forward(u8 *restrict out, u8 *restrict in, int n) {
  u8 held = 0;
  for (int i = 0; i < n; i++) {
    if (in[i]) held = in[i] + 1;
    out[i] = held;
  }
}

void differences(u8 *restrict out, u8 *restrict in, int n) {
  u8 previous = 0;
  for (int i = 0; i < n; i++) {
    u8 current = in[i] + 3;
    out[i] = current - previous;
    previous = current;
  }
}

void reversed(u8 *restrict out, u8 *restrict in, int n) {
  for (int i = 0; i < n; i++) out[n - 1 - i] = in[i] + 1;
}

void each_twice(u8 *restrict out, u8 *restrict in, int n) {
  for (int i = 0; i < n; i++) out[2 * i] = out[2 * i + 1] = in[i] + 1;
}

void gray(u8 *restrict out, u8 *restrict in, int n) {
  for (int i = 0; i < n; i++) out[i] = in[3 * i] + in[3 * i + 1] + in[3 * i + 2];
}

int last_match(u8 *in, int n) {
  u8 found = 0;
  for (int i = 0; i < n; i++)
    if (in[i] > 9) found = in[i] + 1;
  return found;
}
