/** Small loops, each of which spends its time on one or two entries of a table of costs. */

export const ITERATIONS = 2048;
/** Each array has this many elements for each iteration. */
export const ELEMENTS_PER_ITERATION = 4;

/** `a`, `b` and `c` are floats near 1, `p` a permutation, and `q` and `r` integers from 1 to 1000. `k` and `s` are results, and `at` is a cursor. */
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

/** For the entries that only the table for timed runs has. */
// biome-ignore format: a table
const FINER_BODIES = [
  "r[i] = q[i] + 1;",
  "{ r[i] = q[i] + 1; ((int *)c)[i] = q[i] ^ 5; }",
  "((char *)r)[i] = ((char *)q)[i] + ((char *)p)[i];",
  "c[i] = a[i] * b[i] + a[i + 2048] * b[i + 2048];",
  "c[i] = a[i + 1] * 3;",
  "c[i] = a[i + 1] + a[i + 2] + a[i + 3];",
  "c[i + 1] = a[i] * 3;",
  "r[i] = q[i] > 900 ? 900 : q[i] < 50 ? 50 : q[i];",
  "((short *)r)[i] = q[i] * 77 > 32767 ? 32767 : q[i] * 77;",
  "r[i] = q[i] * p[i] * q[i + 1024] * p[i + 1024];",
  "((char *)r)[i] = ((char *)q)[3 * i] ^ ((char *)q)[3 * i + 1] + ((char *)q)[3 * i + 2];",
  "{ ((char *)r)[2 * i] = ((char *)q)[2 * i + 1]; ((char *)r)[2 * i + 1] = ((char *)q)[2 * i] + 1; }",
  "if (q[i] > 500) r[at++] = q[i];",
  "if (q[i] > 500) at++;",
  "c[i] = __builtin_sinf(a[i]);",
  "if (q[i] > 500) r[i] = p[at++];",
];

/** Each runs at sizes that fill from half of a first cache to several. */
const STREAMS = ["c[i] = a[i] + 2;", "c[i] = a[i] - b[i];", "k += q[i] & p[i];"];
const STREAM_SIZES = [3072, 4096, 6144, 8192];

export interface Probe {
  readonly name: string;
  readonly body: string;
  readonly iterations: number;
  /** Whether it counts for the table that chooses plans too. */
  readonly isForChoice: boolean;
}

export const probes: readonly Probe[] = [
  ...BODIES.map((body) => ({ body, iterations: ITERATIONS, isForChoice: true })),
  ...LONG_CHAINS.map((body) => ({ body, iterations: ITERATIONS * ELEMENTS_PER_ITERATION, isForChoice: true })),
  ...FINER_BODIES.map((body) => ({ body, iterations: ITERATIONS / 2, isForChoice: false })),
  ...STREAMS.flatMap((body) => STREAM_SIZES.map((iterations) => ({ body, iterations, isForChoice: false }))),
].map((probe, position) => ({ ...probe, name: `probe${position}` }));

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
  long at = 0;
  float s = 0;
  for (int i = 0; i < n; i++) ${body}
  return s + k + at;
}`,
  )
  .join("\n");
