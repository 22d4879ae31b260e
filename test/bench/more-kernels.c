// More kernels of the same categories, under the same contract as kernels.c.

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

// fill=bytes check=exact: hashes integers.
void elem_int_mix(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y;
  for (int i = 0; i < n; i++) out[i] = (int)(((u32)q[i] * 2654435761u >> 7) ^ (u32)p[i]);
}

// fill=f64 check=exact: divides doubles.
void elem_ratio(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const double *in = x;
  double *out = y;
  for (int i = 0; i < n; i++) out[i] = (in[i] - in[n + i]) / (2.0 + in[i] * in[i]);
}

// fill=bytes check=exact: divides by a constant.
void elem_seventh(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y;
  for (int i = 0; i < n; i++) out[i] = q[i] / 7 + p[i] % 10;
}

// fill=bytes check=exact: uses the counter as a float.
void elem_ramp(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i] = a[i] * (float)i * 0.001f + b[i];
}

// fill=bytes check=exact: 64-bit shifts and sums.
void elem_long(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u64 *in = x;
  u64 *out = y;
  for (int i = 0; i < n; i++) out[i] = (in[i] >> 3) + (in[i] << 5 ^ in[n + i]);
}

// fill=bytes check=exact: c may overlap its inputs.
void alias_three(int n, float *a, float *b, float *c, int *p, int *q, void *x, void *y) {
  for (int i = 0; i < n; i++) c[i] = 0.5f * a[i] - 0.25f * b[i + 1];
}

// fill=bytes check=exact: swaps arrays that may overlap.
void alias_swap(int n, float *a, float *b, float *c, int *p, int *q, void *x, void *y) {
  for (int i = 0; i < n; i++) {
    float t = a[i];
    a[i] = b[i];
    b[i] = t;
  }
}

// fill=bytes check=exact: the factor may be overwritten.
void alias_factor(int n, float *a, float *b, float *c, int *p, int *q, void *x, void *y) {
  for (int i = 0; i < n; i++) c[i] = a[i] * b[0] * 0.5f + 0.25f;
}

// fill=bytes check=exact: sums into memory that may overlap.
void alias_total(int n, float *a, float *b, float *c, int *p, int *q, void *x, void *y) {
  q[0] = 0;
  for (int i = 0; i < n; i++) q[0] += p[i] & 15;
}

// fill=bytes check=exact: reads what it stored five iterations ago.
void dep_lag5(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i + 5] = 0.5f * c[i] + a[i];
}

// fill=bytes check=exact: reads what it stored twenty iterations ago.
void dep_lag20(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i + 20] = 0.25f * c[i] - a[i] * b[i];
}

// fill=f64 check=exact: a lag of six doubles.
void dep_lag6_double(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  double *out = y;
  const double *in = x;
  for (int i = 0; i < n; i++) out[i + 6] = 0.5 * out[i] + in[i];
}

// fill=bytes check=exact: reads what it stored three iterations ago.
void dep_lag3(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i + 3] = 0.5f * c[i] + a[i] * b[i];
}

// fill=bytes check=exact: the distance is known only at run time.
void dep_far_half(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) a[i + n] = 0.5f * a[i] + b[i];
}

// fill=bytes check=exact: even elements from odd ones.
void dep_even_odd(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) a[2 * i] = 0.5f * a[2 * i + 1] + b[i];
}

// fill=bytes check=exact: counts elements.
void red_count(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int k = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > b[i]) k++;
  q[0] = k;
}

// fill=bytes check=exact: counts one byte value.
void red_count_bytes(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  int k = 0;
  for (int i = 0; i < n; i++) k += in[i] == 10;
  q[0] = k;
}

// fill=bytes check=exact: sum of absolute byte differences.
void red_abs_difference(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *u = x, *v = y;
  int s = 0;
  for (int i = 0; i < n; i++) s += __builtin_abs(u[i] - v[i]);
  q[0] = s;
}

// fill=bytes check=exact: sums bytes.
void red_byte_sum(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u32 s = 0;
  for (int i = 0; i < n; i++) s += in[i];
  q[0] = (int)s;
}

// fill=bytes check=exact: dot product of signed bytes.
void red_byte_dot(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const i8 *u = x, *v = y;
  int s = 0;
  for (int i = 0; i < n; i++) s += u[i] * v[i];
  q[0] = s;
}

// fill=bytes check=exact: sums into 64 bits.
void red_long_sum(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  i64 s = 0;
  for (int i = 0; i < n; i++) s += (i64)q[i] * p[i];
  q[0] = (int)(s >> 8);
}

// fill=bytes check=exact: float minimum and maximum.
void red_float_range(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  float lo = 9.0f, hi = -9.0f;
  for (int i = 0; i < n; i++) {
    float v = a[i] + b[i];
    lo = v < lo ? v : lo;
    hi = v > hi ? v : hi;
  }
  c[0] = hi - lo;
}

// fill=bytes check=exact: a range by else-if.
void red_else_range(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int lo = q[1], hi = q[1];
  for (int i = 0; i < n; i++) {
    if (q[i] < lo) lo = q[i];
    else if (q[i] > hi) hi = q[i];
  }
  c[0] = (float)(hi - lo);
}

// fill=bytes check=exact: index of the last largest integer.
void red_argmax_int(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int best = -5000, at = 0;
  for (int i = 0; i < n; i++)
    if (q[i] >= best) {
      best = q[i];
      at = i;
    }
  p[0] = at;
}

// fill=f64 check=exact: index and value of the largest double.
void red_argmax_double(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const double *in = x;
  double best = -2.0;
  int at = -1;
  for (int i = 0; i < n; i++)
    if (in[i] > best) {
      best = in[i];
      at = i;
    }
  q[0] = at;
  c[0] = (float)best;
}

// fill=bytes check=exact: compares with the element at the best index.
void red_argmax_reload(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int at = 0;
  for (int i = 1; i < n; i++)
    if (a[i] > a[at]) at = i;
  q[0] = at;
}

// fill=bytes check=exact: is every element small?
void red_all_of(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int ok = 1;
  for (int i = 0; i < n; i++) ok = ok && a[i] < 1.5f;
  q[0] = ok;
}

// fill=bytes check=exact: maximum by fmaxf.
void red_fmax(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  float m = -3.0f;
  for (int i = 0; i < n; i++) m = __builtin_fmaxf(m, a[i] * b[i]);
  c[0] = m;
}

// fill=bytes check=exact: the last element that qualifies.
void red_last_value(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  float last = 0.0f;
  for (int i = 0; i < n; i++)
    if (q[i] > 900) last = a[i];
  c[0] = last;
}

// fill=bytes check=exact: largest 16-bit value.
void red_short_max(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const i16 *in = x;
  int m = -40000;
  for (int i = 0; i < n; i++)
    if (in[i] > m) m = in[i];
  q[0] = m;
}

// fill=bytes check=exact: loads only where a flag is set.
void cond_load(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i] = q[i] > 0 ? a[i] : b[i] * 0.5f;
}

// fill=bytes check=exact: updates some elements in place.
void cond_update(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++)
    if (q[i] & 1) c[i] = 0.5f * c[i] + a[i];
}

// fill=bytes check=exact: clips in place.
void cond_clip(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    if (a[i] > 0.5f) a[i] = 0.5f;
  }
}

// fill=bytes check=exact: stores on few iterations.
void cond_rare(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++)
    if (q[i] > 980) c[i] = a[i] * b[i];
}

// fill=bytes check=exact: divides where it may.
void cond_divide(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y;
  for (int i = 0; i < n; i++) out[i] = q[i] != 0 ? p[i] / q[i] : 0;
}

// fill=bytes check=exact: nested tests with a continue.
void cond_nested(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    if (q[i] < -500) continue;
    if (a[i] > 0.0f) c[i] = a[i] * b[i];
    else c[i] = -b[i];
  }
}

// fill=bytes check=exact: stores some bytes.
void cond_bytes(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  for (int i = 0; i < n; i++)
    if (in[i] > 127) out[i] = in[i] - 100;
}

// fill=bytes check=exact: a sparse switch.
void cond_switch_int(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y;
  for (int i = 0; i < n; i++) {
    int v = p[i];
    switch (q[i] & 7) {
    case 0: v += 3; break;
    case 2:
    case 5: v *= 5; break;
    case 7: v = -v; break;
    }
    out[i] = v;
  }
}

// fill=bytes check=exact: integer differences.
void recur_delta(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y, prev = 0;
  for (int i = 0; i < n; i++) {
    out[i] = q[i] - prev;
    prev = q[i];
  }
}

// fill=bytes check=exact: counts sign changes.
void recur_crossings(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  float prev = 0.0f;
  int k = 0;
  for (int i = 0; i < n; i++) {
    k += (a[i] < 0.0f) != (prev < 0.0f);
    prev = a[i];
  }
  q[0] = k;
}

// fill=bytes check=exact: a window of three bytes.
void recur_window(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  int u = 0, v = 0;
  for (int i = 0; i < n; i++) {
    int w = in[i];
    out[i] = (u8)((u + 2 * v + w) >> 2);
    u = v;
    v = w;
  }
}

// fill=bytes check=exact: the index lags by one.
void recur_wrap_index(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int j = n - 1;
  for (int i = 0; i < n; i++) {
    c[i] = a[i] * b[j] - a[j] * b[i];
    j = i;
  }
}

// fill=bytes check=exact: scales pixels by their alpha.
void stride_rgba(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  for (int i = 0; i < n; i++) {
    int k = in[4 * i + 3];
    out[4 * i] = in[4 * i] * k >> 8;
    out[4 * i + 1] = in[4 * i + 1] * k >> 8;
    out[4 * i + 2] = in[4 * i + 2] * k >> 8;
    out[4 * i + 3] = k;
  }
}

// fill=bytes check=exact: cross products.
void stride_cross(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    const float *u = a + 3 * i, *v = b + 3 * i;
    c[3 * i] = u[1] * v[2] - u[2] * v[1];
    c[3 * i + 1] = u[2] * v[0] - u[0] * v[2];
    c[3 * i + 2] = u[0] * v[1] - u[1] * v[0];
  }
}

// fill=bytes check=exact: mixes stereo samples.
void stride_mono(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const i16 *in = x;
  i16 *out = y;
  for (int i = 0; i < n; i++) out[i] = (i16)((in[2 * i] + in[2 * i + 1]) >> 1);
}

// fill=bytes check=exact: interleaves two arrays.
void stride_zip(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    c[2 * i] = a[i] + b[i];
    c[2 * i + 1] = a[i] - b[i];
  }
}

// fill=bytes check=exact: the same work on every field.
void stride_same_op(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    c[3 * i] = a[3 * i] * 0.5f + b[3 * i];
    c[3 * i + 1] = a[3 * i + 1] * 0.25f + b[3 * i + 1];
    c[3 * i + 2] = a[3 * i + 2] * 0.75f + b[3 * i + 2];
  }
}

// fill=bytes check=exact: writes one element in three.
void stride_store_third(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[3 * i] = a[i] * b[i];
}

// fill=bytes check=exact: a stride known at run time.
void stride_symbolic(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int s = 2 + n % 3;
  for (int i = 0; i < n; i++) c[i] = a[i * s] + b[i];
}

// fill=bytes check=exact: squared length of four fields.
void stride_norm4(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++)
    c[i] = a[4 * i] * a[4 * i] + a[4 * i + 1] * a[4 * i + 1] + a[4 * i + 2] * a[4 * i + 2] +
           a[4 * i + 3] * a[4 * i + 3];
}

// fill=bytes check=exact: reverses in place.
void rev_in_place(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0, j = n - 1; i < j; i++, j--) {
    float t = a[i];
    a[i] = a[j];
    a[j] = t;
  }
}

// fill=bytes check=exact: copies bytes backwards.
void rev_bytes(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  for (int i = 0; i < n; i++) out[n - 1 - i] = in[i] ^ 0x55;
}

// fill=f64 check=exact: every array runs backwards.
void rev_countdown(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const double *in = x;
  double *out = y;
  for (int i = n - 1; i >= 0; i--) out[i] = in[i] * 0.5 + in[n + i];
}

// fill=bytes check=exact: looks bytes up in a table.
void gather_table(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  for (int i = 0; i < n; i++) c[i] = a[in[i] & 63];
}

// fill=bytes check=exact: sums through an index array.
void gather_sum(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int s = 0;
  for (int i = 0; i < n; i++) s += q[p[i]];
  c[0] = (float)s;
}

// fill=bytes check=exact: interpolates in a table.
void gather_lerp(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    float t = (a[i] + 1.0f) * 16.0f;
    int k = (int)t;
    c[i] = b[k] + (t - (float)k) * (b[k + 1] - b[k]);
  }
}

// fill=bytes check=exact: updates through an index array.
void gather_update(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[p[i]] = 0.5f * c[p[i]] + a[i] / (2.0f + b[i]);
}

// fill=bytes check=exact: rounded mean of bytes.
void narrow_average(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  for (int i = 0; i < n; i++) out[i] = (u8)((in[i] + in[n + i] + 1) >> 1);
}

// fill=bytes check=exact: absolute difference of bytes.
void narrow_distance(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  for (int i = 0; i < n; i++) {
    int d = in[i] - in[n + i];
    out[i] = (u8)(d < 0 ? -d : d);
  }
}

// fill=bytes check=exact: 16-bit difference, clamped.
void narrow_saturating_sub(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const i16 *in = x;
  i16 *out = y;
  for (int i = 0; i < n; i++) {
    int d = in[i] - in[n + i];
    if (d > 32767) d = 32767;
    if (d < -32768) d = -32768;
    out[i] = (i16)d;
  }
}

// fill=bytes check=exact: blends bytes by a third.
void narrow_alpha(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  for (int i = 0; i < n; i++) {
    int k = in[2 * n + i];
    out[i] = (u8)((in[i] * k + in[n + i] * (255 - k)) / 255);
  }
}

// fill=bytes check=exact: stretches bytes and clamps them.
void narrow_contrast(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  for (int i = 0; i < n; i++) {
    int v = ((in[i] - 128) * 45 >> 5) + 128;
    out[i] = (u8)(v < 0 ? 0 : v > 255 ? 255 : v);
  }
}

// fill=bytes check=exact: the high half of a 16-bit product.
void narrow_high_half(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const i16 *in = x;
  i16 *out = y;
  for (int i = 0; i < n; i++) out[i] = (i16)(in[i] * in[n + i] >> 16);
}

// fill=bytes check=exact: a rounded Q15 product.
void narrow_q15_round(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const i16 *in = x;
  i16 *out = y;
  for (int i = 0; i < n; i++) {
    int v = (in[i] * in[n + i] + 16384) >> 15;
    out[i] = (i16)(v > 32767 ? 32767 : v);
  }
}

// fill=bytes check=exact: bytes to floats.
void narrow_to_float(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  for (int i = 0; i < n; i++) c[i] = in[i] * (1.0f / 255.0f);
}

// fill=bytes check=exact: clamps floats and stores bytes.
void narrow_from_float(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  u8 *out = y;
  for (int i = 0; i < n; i++) {
    float v = a[i] * 200.0f + 128.0f;
    out[i] = (u8)(v < 0.0f ? 0.0f : v > 255.0f ? 255.0f : v);
  }
}

// fill=bytes check=exact: blurs bytes.
void stencil_bytes(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  for (int i = 0; i < n; i++) out[i] = (u8)((in[i] + 2 * in[i + 1] + in[i + 2] + 2) >> 2);
}

// fill=bytes check=exact: a box filter on a grid.
void stencil_box(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int m = (int)__builtin_sqrtf((float)n), w = m + 2;
  for (int r = 0; r < m; r++)
    for (int k = 0; k < m; k++) {
      float s = 0.0f;
      for (int u = 0; u < 3; u++)
        for (int v = 0; v < 3; v++) s += a[(r + u) * w + k + v];
      c[r * m + k] = s / 9.0f;
    }
}

// fill=bytes check=exact: clamps its index at the edges.
void stencil_edges(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i] = a[i > 0 ? i - 1 : 0] + a[i] + a[i < n - 1 ? i + 1 : n - 1];
}

// fill=bytes check=exact: sixteen taps.
void stencil_fir(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    float s = 0.0f;
    for (int k = 0; k < 16; k++) s += a[i + k] * b[k];
    c[i] = s;
  }
}

// fill=bytes check=exact: a serial filter beside parallel work.
void dist_filter(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 1; i < n; i++) {
    b[i] = 0.5f * b[i - 1] + a[i];
    c[i] = __builtin_sqrtf(a[i] * a[i] + 1.0f) / (2.0f + a[i]);
  }
}

// fill=bytes check=exact: parallel work feeds a serial sum.
void dist_feeds_serial(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  float s = 0.0f;
  for (int i = 0; i < n; i++) s += __builtin_sqrtf(a[i] * a[i] + 1.0f) / (2.0f + b[i]);
  c[0] = s;
}

// fill=bytes check=exact: the first statement reads the second's last store.
void dist_backward(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 1; i < n; i++) {
    a[i] = 0.5f * b[i - 1] + 0.25f;
    b[i] = c[i] * c[i] - 0.5f;
  }
}

// fill=bytes check=exact: a histogram beside parallel work.
void dist_histogram(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  u32 *bins = y;
  for (int i = 0; i < n; i++) {
    bins[p[i] & 255]++;
    c[i] = a[i] / (2.0f + b[i] * b[i]);
  }
}

// fill=bytes check=exact: a serial generator feeds float work.
void dist_generator(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  u32 h = 7;
  for (int i = 0; i < n; i++) {
    h = h * 1664525u + 1013904223u;
    c[i] = a[i] / (1.0f + (float)(int)(h >> 20));
  }
}

// fill=bytes check=exact: first mismatch of two byte arrays.
void search_byte(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  int key = in[n - n / 8] << 8 | in[n - n / 8 + 1], i = 0;
  while (i < n && (in[i] << 8 | in[i + 1]) != key) i++;
  q[0] = i;
}

// fill=bytes check=exact: returns from inside the loop.
void search_return(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  float key = a[n - n / 4];
  for (int i = 0; i < n; i++)
    if (a[i] == key) {
      q[0] = i;
      return;
    }
  q[0] = -1;
}

// fill=bytes check=exact: searches from the end.
void search_backward(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int key = p[n / 8], i;
  for (i = n - 1; i >= 0; i--)
    if (p[i] == key) break;
  q[0] = i;
}

// fill=bytes check=exact: nothing says how far it may read.
void search_threshold(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int i;
  for (i = 0; i < n; i++)
    if (a[i] + b[i] > 1.995f) break;
  q[0] = i;
}

// fill=bytes check=exact: sums up to a key.
void search_with_sum(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int key = p[n - n / 8 - (n > 0)], s = 0;
  for (int i = 0; i < n && p[i] != key; i++) s += p[i];
  q[0] = s;
}

// fill=bytes check=exact: copies up to a key.
void search_copy(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y, key = p[n - n / 8 - (n > 0)];
  for (int i = 0; i < n; i++) {
    if (p[i] == key) break;
    out[i] = p[i] * 3;
  }
}

// fill=bytes check=exact: exclusive prefix sum.
void scan_exclusive(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y, s = 0;
  for (int i = 0; i < n; i++) {
    out[i] = s;
    s += q[i] & 63;
  }
}

// fill=bytes check=exact: a prefix sum that reads its last store.
void scan_in_memory(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  u32 *out = y;
  out[0] = 0;
  for (int i = 0; i < n; i++) out[i + 1] = out[i] + (u32)q[i];
}

// fill=bytes check=exact: running parity of bytes.
void scan_xor(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y, s = 0;
  for (int i = 0; i < n; i++) out[i] = s ^= in[i];
}

// fill=bytes check=exact: running float minimum.
void scan_float_min(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  float m = 2.0f;
  for (int i = 0; i < n; i++) {
    if (a[i] < m) m = a[i];
    c[i] = m;
  }
}

// fill=bytes check=exact: running count.
void scan_count(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y, k = 0;
  for (int i = 0; i < n; i++) {
    if (a[i] > 0.0f) k++;
    out[i] = k;
  }
}

// fill=bytes check=exact: holds the last value that qualified.
void scan_hold(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  float held = 0.0f;
  for (int i = 0; i < n; i++) {
    if (q[i] > 0) held = a[i];
    c[i] = held;
  }
}

// fill=bytes check=exact: prefix sum in 64 bits.
void scan_long(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  i64 *out = y, s = 0;
  for (int i = 0; i < n; i++) {
    s += q[i];
    out[i] = s;
  }
}

// fill=bytes check=exact: drops some bytes.
void compress_bytes(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const u8 *in = x;
  u8 *out = y;
  int k = 0;
  for (int i = 0; i < n; i++)
    if (in[i] >= 64) out[k++] = in[i];
  q[0] = k;
}

// fill=f64 check=exact: keeps large doubles.
void compress_double(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  const double *in = x;
  double *out = y;
  int k = 0;
  for (int i = 0; i < n; i++)
    if (in[i] > 0.25) out[k++] = 2.0 * in[i];
  q[0] = k;
}

// fill=bytes check=exact: splits into two lists.
void compress_partition(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int j = 0, k = 0;
  for (int i = 0; i < n; i++) {
    if (a[i] < 0.0f) b[j++] = a[i];
    else c[k++] = a[i];
  }
  q[0] = k;
}

// fill=bytes check=exact: keeps value and index.
void compress_pairs(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y, k = 0;
  for (int i = 0; i < n; i++)
    if (q[i] & 1) {
      c[k] = a[i];
      out[k] = i;
      k++;
    }
  p[0] = k;
}

// fill=bytes check=exact: always stores, and sometimes advances.
void compress_branchless(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int k = 0;
  for (int i = 0; i < n; i++) {
    c[k] = a[i];
    k += a[i] > 0.0f;
  }
  q[0] = k;
}

// fill=bytes check=exact: drops repeats.
void compress_unique(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int *out = y, k = 0;
  for (int i = 1; i < n; i++)
    if (q[i] >> 9 != q[i - 1] >> 9) out[k++] = q[i];
  p[0] = k;
}

// fill=bytes check=exact: spreads a packed list.
void compress_expand(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int k = 0;
  for (int i = 0; i < n; i++) c[i] = q[i] > 0 ? a[k++] : 0.0f;
}

// fill=bytes check=exact: matrix times vector, in order.
void nest_matvec(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int m = (int)__builtin_sqrtf((float)n);
  for (int r = 0; r < m; r++) {
    float s = 0.0f;
    for (int k = 0; k < m; k++) s += a[r * m + k] * b[k];
    c[r] = s;
  }
}

// fill=bytes check=exact: sums each column.
void nest_column_sums(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int m = (int)__builtin_sqrtf((float)n);
  for (int j = 0; j < m; j++) {
    float s = 0.0f;
    for (int r = 0; r < m; r++) s += a[r * m + j];
    c[j] = s;
  }
}

// fill=bytes check=exact: transposes a matrix.
void nest_transpose(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int m = (int)__builtin_sqrtf((float)n);
  for (int r = 0; r < m; r++)
    for (int j = 0; j < m; j++) c[j * m + r] = a[r * m + j];
}

// fill=bytes check=exact: accumulates a product in memory.
void nest_matmul_memory(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int m = (int)__builtin_sqrtf((float)n);
  for (int r = 0; r < m; r++)
    for (int j = 0; j < m; j++) {
      c[r * m + j] = 0.0f;
      for (int k = 0; k < m; k++) c[r * m + j] += a[r * m + k] * b[k * m + j];
    }
}

// fill=bytes check=exact: the product with the row innermost.
void nest_matmul_rows(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int m = (int)__builtin_sqrtf((float)n);
  for (int i = 0; i < m * m; i++) c[i] = 0.0f;
  for (int r = 0; r < m; r++)
    for (int k = 0; k < m; k++)
      for (int j = 0; j < m; j++) c[r * m + j] += a[r * m + k] * b[k * m + j];
}

// fill=bytes check=exact: each column is serial.
void nest_column_recurrence(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int m = (int)__builtin_sqrtf((float)n);
  for (int j = 0; j < m; j++)
    for (int r = 1; r < m; r++) c[r * m + j] = 0.5f * c[(r - 1) * m + j] + a[r * m + j];
}

// fill=bytes check=exact: the lower triangle.
void nest_triangle(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int m = (int)__builtin_sqrtf((float)n);
  for (int r = 0; r < m; r++)
    for (int j = 0; j <= r; j++) c[r * m + j] = a[r * m + j] * b[j] + a[r];
}

// fill=bytes check=exact: a fixed number of serial steps.
void nest_newton(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    float v = a[i] + 2.0f, g = v;
    for (int k = 0; k < 12; k++) g = 0.5f * (g + v / g);
    c[i] = g;
  }
}

// fill=bytes check=exact: the nearest of some centres.
void nest_nearest(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int centres = 12 + n % 3;
  for (int i = 0; i < n; i++) {
    float best = 9.0f;
    int at = 0;
    for (int k = 0; k < centres; k++) {
      float d = __builtin_fabsf(a[i] - b[k]);
      if (d < best) {
        best = d;
        at = k;
      }
    }
    q[i] = at;
  }
}

// fill=bytes check=exact: the largest of each row.
void nest_row_max(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  int m = (int)__builtin_sqrtf((float)n);
  for (int r = 0; r < m; r++) {
    int top = -2000;
    for (int k = 0; k < m; k++)
      if (q[r * m + k] > top) top = q[r * m + k];
    p[r] = top;
  }
}

// fill=bytes check=exact: each element iterates until it escapes.
void nest_escape(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) {
    float u = 0.0f, v = 0.0f;
    int k = 0;
    while (k < 16 && u * u + v * v < 4.0f) {
      float t = u * u - v * v + a[i];
      v = 2.0f * u * v + b[i];
      u = t;
      k++;
    }
    q[i] = k;
  }
}

// fill=bytes check=close: calls logf.
void math_log(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i] = __builtin_logf(1.5f + a[i]) * b[i];
}

// fill=bytes check=close: calls sinf and cosf.
void math_wave(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i] = __builtin_sinf(3.0f * a[i]) + __builtin_cosf(2.0f * b[i]);
}

// fill=bytes check=close: calls tanhf.
void math_tanh(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i] = __builtin_tanhf(2.0f * a[i]);
}

// fill=bytes check=close: calls exp.
void math_exp_double(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i] = (float)__builtin_exp(-(double)a[i] * a[i]);
}

// fill=bytes check=exact: calls floorf, fabsf and copysignf.
void math_floor(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++)
    c[i] = __builtin_copysignf(__builtin_floorf(__builtin_fabsf(a[i]) * 8.0f), b[i]);
}

// fill=bytes check=exact: calls fminf and fmaxf.
void math_clamp(int n, float *restrict a, float *restrict b, float *restrict c, int *restrict p,
    int *restrict q, void *restrict x, void *restrict y) {
  for (int i = 0; i < n; i++) c[i] = __builtin_fminf(__builtin_fmaxf(a[i] + b[i], -0.5f), 0.5f);
}
