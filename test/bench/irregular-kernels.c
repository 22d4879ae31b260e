// Loops whose lanes do not keep in step, under the same contract as kernels.c: inner loops of uneven length, searches
// that store, recurrences through memory, and updates that may collide.

typedef unsigned char u8;
typedef unsigned u32;

// fill=bytes check=exact: up to 200 steps for each point.
void uneven_fractal(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    float re = 0, im = 0;
    int steps;
    for (steps = 0; steps < 200; steps++) {
      if (re * re + im * im > 4) break;
      float next = re * re - im * im + a[i];
      im = 2 * re * im + b[i];
      re = next;
    }
    q[i] = steps;
  }
}

// fill=bytes check=exact: steps until a sequence reaches 1.
void uneven_collatz(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    int steps = 0;
    for (u32 v = p[i] + 1; v != 1; steps++) v = v & 1 ? 3 * v + 1 : v / 2;
    q[i] = steps;
  }
}

// fill=bytes check=exact: Euclid's algorithm.
void uneven_gcd(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y;
  for (int i = 0; i < n; i++) {
    int larger = p[i], smaller = q[i] & 1023;
    while (smaller) {
      int rest = larger % smaller;
      larger = smaller;
      smaller = rest;
    }
    out[i] = larger;
  }
}

// fill=bytes check=exact: Newton's method until it has converged.
void uneven_root(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    float square = 50 * a[i] * a[i] + 0.01f, root = 1, last;
    do {
      last = root;
      root = 0.5f * (root + square / root);
    } while (__builtin_fabsf(root - last) > 1e-4f);
    c[i] = root;
  }
}

// fill=bytes check=exact: a power for each element, by repeated products.
void uneven_power(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    float power = 1;
    for (int k = 0; k < (q[i] & 15); k++) power *= 1 + 0.1f * a[i];
    c[i] = power;
  }
}

// fill=bytes check=exact: a binary search for each element.
void uneven_bisect(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    int low = 0, high = n;
    while (low < high) {
      int middle = (low + high) >> 1;
      if (b[middle] < a[i]) low = middle + 1;
      else high = middle;
    }
    q[i] = low;
  }
}

// fill=bytes check=exact: short sparse rows times a vector.
void uneven_sparse_rows(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n / 8; i++) {
    float sum = 0;
    for (int k = 8 * i + (q[i] & 7); k < 8 * i + 8; k++) sum += a[k] * b[p[k]];
    c[i] = sum;
  }
}

// fill=bytes check=exact: an ordered sum over all earlier points.
void uneven_pairs(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n / 16; i++) {
    float sum = 0;
    for (int j = 0; j < i; j++) sum += b[j] / (1 + (a[i] - a[j]) * (a[i] - a[j]));
    c[i] = sum;
  }
}

// fill=bytes check=exact: counts decimal digits.
void uneven_digits(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u32 *in = x;
  for (int i = 0; i < n; i++) {
    int digits = 0;
    for (u32 v = in[i] >> (q[i] & 31); v; v /= 10) digits++;
    p[i] = digits;
  }
}

// fill=bytes check=exact: copies bytes up to a mark.
void stop_copy_text(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  u8 *in = x, *out = y;
  for (int i = 0; i < n; i++) in[i] |= 1;
  in[n] = 0;
  for (int i = 0; (out[i] = in[i]); i++) {}
}

// fill=bytes check=exact: scales up to a sentinel.
void stop_scale(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  a[n] = 2;
  for (int i = 0; a[i] < 1.5f; i++) c[i] = a[i] * b[i];
}

// fill=bytes check=exact: works until a running total is spent.
void stop_budget(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int total = 0;
  q[n] = 0;
  for (int i = 0; i < n; i++) {
    total += q[i] & 3;
    if (total > n) break;
    c[i] = a[i] / (2 + b[i]);
  }
}

// fill=bytes check=exact: folds the case of a line, whose size is known.
void stop_fold_line(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  static u8 line[4200];
  u8 *in = x, *out = y;
  for (int i = 0; i < n; i++) line[i] = in[i] | 1;
  line[n] = 0;
  for (int i = 0; line[i]; i++) out[i] = line[i] >= 'A' && line[i] <= 'Z' ? line[i] + 32 : line[i];
}

// fill=bytes check=exact: a running total, in place.
void ripple_sum(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  u32 *totals = y;
  for (int i = 1; i < n; i++) totals[i] += totals[i - 1];
}

// fill=bytes check=exact: undoes a delta filter on bytes.
void ripple_bytes(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  u8 *in = x, *out = y;
  for (int i = 1; i < n; i++) out[i] = in[i] + out[i - 1];
}

// fill=bytes check=exact: smooths the lengths of vectors.
void ripple_smooth(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 1; i < n; i++) c[i] = 0.5f * c[i - 1] + __builtin_sqrtf(a[i] * a[i] + b[i] * b[i]) / (2 + b[i]);
}

// fill=bytes check=exact: a plain histogram.
void collide_count(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u32 *bins = y;
  for (int i = 0; i < n; i++) bins[in[i]]++;
}

// fill=bytes check=exact: a histogram of distances.
void collide_distances(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  u32 *bins = y;
  for (int i = 0; i < n; i++) bins[(int)(100 * __builtin_sqrtf(a[i] * a[i] + b[i] * b[i]))]++;
}

// fill=bytes check=exact: shares a weight between two cells.
void collide_deposit(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < 130; i++) c[i] = 0;
  for (int i = 0; i < n; i++) {
    float place = 32 * (a[i] + 1) / (1 + b[i] * b[i]), weight = b[i] / (2 + a[i]);
    int cell = (int)place;
    c[cell] += weight * (1 - (place - cell));
    c[cell + 1] += weight * (place - cell);
  }
}

// fill=bytes check=exact: hashes keys, and keeps the largest of each bucket.
void collide_buckets(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u32 *in = x;
  u32 *largest = y;
  for (int i = 0; i < n; i++) {
    u32 hash = (in[i] ^ in[i] >> 16) * 0x7feb352du;
    hash = (hash ^ hash >> 15) * 0x846ca68bu;
    u32 bucket = (hash ^ hash >> 16) % 61;
    largest[bucket] = in[i] > largest[bucket] ? in[i] : largest[bucket];
  }
}
