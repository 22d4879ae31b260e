/** Small loops, each of which spends its time on one or two entries of a table of costs. */

export const ITERATIONS = 2048;
/** Each array has this many elements for each iteration. */
export const ELEMENTS_PER_ITERATION = 4;

/** `a`, `b` and `c` are floats near 1, `p` a permutation, and `q` and `r` integers from 1 to 1000. `k` and `s` are results. */
// biome-ignore format: a table
const BODIES = [
  // Loads, stores and arithmetic.
  "c[i] = a[i] * 3;",
  "c[i] = a[i] + b[i];",
  "{ c[i] = a[i] - 1; r[i] = i; }",
  "k += q[i] ^ p[i];",
  "c[i] = ((a[i] * 3 + 1) * a[i] - 2) * a[i] + (b[i] * 5 - 7) * b[i];",
  "r[i] = ((q[i] ^ 91) + (q[i] >> 3) | p[i] << 2) - (p[i] & 77) ^ q[i] >> 1;",
  "r[i] = q[i] * p[i] * 13 + q[i];",
  "c[i] = q[i] + a[i];",
  "r[i] = ((short *)q)[i] * 3;",
  "((char *)r)[i] = q[i] >> 2;",
  // Chains.
  "s += a[i] * b[i];",
  "r[i] = k += q[i];",
  "{ c[i] = a[i] - s; s = a[i]; }",
  "c[i + 8] = c[i] * 0.5f + a[i];",
  // Slow arithmetic.
  "c[i] = a[i] / b[i];",
  "c[i] = __builtin_sqrtf(a[i]);",
  "r[i] = (unsigned)q[i] / 7;",
  "((long *)r)[i] = (long)p[i] * 5 / q[i];",
  "c[i] = __builtin_expf(a[i]);",
  "c[i] = __builtin_logf(a[i]);",
  // Choices and masks.
  "c[i] = q[i] > 500 ? a[i] : 2 * a[i];",
  "r[i] = q[i] > 700 ? p[i] : q[i] < 200 ? q[i] : p[i] + 5;",
  "if (q[i] > 500) c[i] = 1;",
  "c[i] = q[i] > 500 ? a[i] : 0;",
  "if (q[i] > 500) r[k++] = q[i];",
  // Lanes that move.
  "c[i] = a[n - i];",
  "c[i] = a[2 * i] + a[2 * i + 1];",
  "c[i] = a[3 * i] + a[3 * i + 1] * a[3 * i + 2];",
  "{ c[2 * i] = a[i]; c[2 * i + 1] = b[i]; }",
  "c[i] = a[p[i]];",
  "c[i] = a[q[i] >> 1 ^ 5];",
  "c[p[i]] = a[i] * 2;",
  "c[i] = q[i] > 500 ? a[p[i]] : 0;",
];

/** They walk all of one array. The processor would overlap the chains of shorter calls, and so hide their latency. */
const LONG_CHAINS = ["k += q[i];", "k ^= q[i];", "k = q[i] > k ? q[i] : k;", "k += q[i] > 9;", "s += a[i];"];

export const probes = [...BODIES, ...LONG_CHAINS].map((body, position) => ({
  name: `probe${position}`,
  body,
  iterations: ITERATIONS * (LONG_CHAINS.includes(body) ? ELEMENTS_PER_ITERATION : 1),
}));

const PARAMETERS = [
  "float *restrict a",
  "float *restrict b",
  "float *restrict c",
  "int *restrict p",
  "int *restrict q",
];

export const probeSource = probes
  .map(
    ({ name, body }) => `float ${name}(int n, ${PARAMETERS.join(", ")}, int *restrict r) {
#pragma clang fp reassociate(on)
  unsigned k = 1;
  float s = 0;
  for (int i = 0; i < n; i++) ${body}
  return s + k;
}`,
  )
  .join("\n");
