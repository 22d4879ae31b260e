// Loops that branch on the sign of a[i], under the same contract as kernels.c. Time them with each kind of `--data`.

// fill=bytes check=exact: stores where a test holds.
void masked_store(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0) c[i] = a[i] * b[i];
}

// fill=bytes check=exact: stores bytes where a test holds.
void masked_bytes(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  unsigned char *out = y;
  for (int i = 0; i < n; i++)
    if (a[i] > 0) out[i] = q[i];
}

// fill=bytes check=exact: stores to one of two arrays.
void masked_two_targets(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  float *other = y;
  for (int i = 0; i < n; i++) {
    if (a[i] > 0) c[i] = a[i] * b[i];
    else other[i] = a[i] - b[i];
  }
}

// fill=bytes check=exact: looks up where a test holds.
void masked_gather(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i] = a[i] > 0 ? b[p[i]] : 0;
}

// fill=bytes check=exact: scatters where a test holds.
void masked_scatter(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0) c[p[i]] = b[i];
}

// fill=bytes check=exact: a root and a division where a test holds.
void masked_root(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0) c[i] = __builtin_sqrtf(a[i]) / (2 + b[i]);
}

// fill=bytes check=exact: divides integers where a test holds.
void masked_quotient(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y;
  for (int i = 0; i < n; i++)
    if (a[i] > 0) out[i] = q[i] / (p[i] + 1);
}

// fill=bytes check=exact: a long polynomial where a test holds.
void masked_polynomial(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0) {
      float t = b[i], sum = 1;
      for (int k = 0; k < 8; k++) sum = (sum * t + 0.5f) * t + a[i];
      c[i] = sum;
    }
}

// fill=bytes check=exact: counts large powers where a test holds.
void masked_exp_sum(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int count = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > 0) count += __builtin_expf(b[i]) > 3;
  q[0] = count;
}

// fill=bytes check=exact: keeps the elements that pass.
void masked_compress(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int kept = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > 0) c[kept++] = b[i];
  q[0] = kept;
}

// fill=bytes check=exact: keeps those that pass, as doubles.
void masked_compress_doubles(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  double *out = y;
  int kept = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > 0) out[kept++] = b[i];
  q[0] = kept;
}

// fill=bytes check=exact: takes the next element where a test holds.
void masked_expand(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int taken = 0;
  for (int i = 0; i < n; i++) c[i] = a[i] > 0 ? b[taken++] : 0;
  q[0] = taken;
}
