/**
 * Holds the `clang` row of `%bench` against a standalone program, which clang builds from the same file with the flags
 * that the table prints, and which has its own data and clock. Exits with 1 if a row is more than 20% off.
 *
 *   node --import tsx test/bench/clang-row.ts [PART_OF_NAME...]
 *
 * They take turns, each in a new process, and keep their best median: a busy machine only ever adds time, and so does
 * an unlucky address of an array.
 *
 * The program is linked statically, so that its code lies near the C library, as every row's does. A dynamic executable
 * lies terabytes away, which on AMD's Zen adds about three cycles to each call of libm. Its time is shown too.
 */
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { requireClang } from "../../src/host/node/clang.js";
import { unknownLocation } from "../../src/ir/location.js";
import { openSession, scratchFolder } from "../kernel/support.js";

const TOLERANCE = 0.2;
/** A function that is still off after the fewest turns gets more, in which both sides may yet find the machine quiet. */
const [FEWEST_TURNS, MOST_TURNS] = [3, 10];
const N = 4096;

const elementTypes = { f32: "float", f64: "double", i32: "int", u8: "unsigned char" };

/** An argument is a number, or the element type and length of an array of random values. */
const cases = [
  {
    name: "exponentials",
    args: [["f32", 1024], ["f32", 1024], 1024],
    text: `#include <math.h>
void exponentials(float *restrict out, const float *in, long n) { for (long i = 0; i < n; i++) out[i] = expf(in[i]); }`,
  },
  {
    name: "xxh3",
    args: [["u8", 65536], 65536],
    text: `#define XXH_INLINE_ALL
#define XXH_VECTOR 0
#include <xxhash.h>
unsigned long xxh3(const void *bytes, long n) { return XXH3_64bits(bytes, n); }`,
  },
  {
    name: "angles",
    args: [["f64", 1024], ["f64", 1024], 1024],
    text: `#include <math.h>
void angles(double *out, const double *in, long n) { for (long i = 0; i < n; i++) out[i] = sin(in[i]) * log(2 + in[i]); }`,
  },
  {
    name: "blend",
    args: [["f32", N], ["f32", N], ["f32", N], N],
    text: "void blend(float *o, const float *a, const float *b, long n) { for (long i = 0; i < n; i++) o[i] = a[i] * 0.25f + b[i]; }",
  },
  {
    name: "ordered_dot",
    args: [["f32", N], ["f32", N], N],
    text: "float ordered_dot(const float *a, const float *b, long n) { float s = 0; for (long i = 0; i < n; i++) s += a[i] * b[i]; return s; }",
  },
  {
    name: "matvec",
    args: [["f32", 128], ["f32", 128 * 128], ["f32", 128], 128],
    text: `void matvec(float *y, const float *m, const float *v, long n) {
#pragma clang fp reassociate(on)
  for (long r = 0; r < n; r++) {
    float sum = 0;
    for (long c = 0; c < n; c++) sum += m[r * n + c] * v[c];
    y[r] = sum;
  }
}`,
  },
  {
    name: "histogram",
    args: [["i32", 256], ["u8", N], N],
    text: "void histogram(unsigned *bins, const unsigned char *in, long n) { for (long i = 0; i < n; i++) bins[in[i]]++; }",
  },
  {
    name: "luma",
    args: [["u8", N], ["u8", 3 * N], N],
    text: `struct pixel { unsigned char r, g, b; };
static unsigned char weigh(struct pixel p) { return (77 * p.r + 150 * p.g + 29 * p.b) >> 8; }
void luma(unsigned char *out, const struct pixel *in, long n) { for (long i = 0; i < n; i++) out[i] = weigh(in[i]); }`,
  },
  {
    name: "count_digits",
    args: [["u8", N], N],
    text: `#include <ctype.h>
long count_digits(const unsigned char *s, long n) { long k = 0; for (long i = 0; i < n; i++) k += isdigit(s[i]) != 0; return k; }`,
  },
  {
    name: "largest",
    extension: "ll",
    args: [["i32", N], N],
    text: `declare i32 @llvm.smax.i32(i32, i32)
define i32 @largest(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %best = phi i32 [ 0, %entry ], [ %better, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %value = load i32, ptr %at
  %better = call i32 @llvm.smax.i32(i32 %best, i32 %value)
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %better
}`,
  },
];

/** Prints the median time of a call. Its arrays have the ranges of `random`, and start at different places in a page. */
function mainOf({ name, args }) {
  const setups = args.map((arg, at) => {
    if (!Array.isArray(arg)) return `long a${at} = ${arg};`;
    const [type, length] = [elementTypes[arg[0]], arg[1]];
    const value = arg[0].startsWith("f") ? "2.0 * rand() / RAND_MAX - 1" : "rand() % 100";
    return `${type} *a${at} = (void *)((char *)aligned_alloc(4096, 1 << 20) + ${at} * 576);
  for (long i = 0; i < ${length}; i++) a${at}[i] = ${value};`;
  });
  return `#include <stdio.h>
#include <stdlib.h>
#include <time.h>
void ${name}(${args.map((arg) => (Array.isArray(arg) ? "void *" : "long"))});
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1e9 + t.tv_nsec; }
static int order(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }
int main(void) {
  ${setups.join("\n  ")}
  enum { SAMPLES = 401, BATCH_NS = 100000 };
  double times[SAMPLES];
  long calls = 1;
  for (int sample = 0; sample < SAMPLES; sample++) {
    double start = now();
    for (long call = 0; call < calls; call++) ${name}(${args.map((_, at) => `a${at}`)});
    times[sample] = (now() - start) / calls;
    calls = 1 + BATCH_NS / times[sample];
  }
  qsort(times, SAMPLES, sizeof *times, order);
  printf("%f\\n", times[SAMPLES / 2]);
}`;
}

const folder = scratchFolder();
const linkings = { static: ["-static"], dynamic: [] };

/** The times of the row, and of a program for each way of linking. */
async function measure(example, { succeeds }) {
  const { name, args, extension = "c", text } = example;
  const file = `${name}.${extension}`;
  writeFileSync(join(folder, file), `${text}\n`);
  writeFileSync(join(folder, "main.c"), mainOf(example));
  const spelled = args.map((arg) => (Array.isArray(arg) ? `${arg[0]}[${arg[1]}] random` : arg));
  const { payloads } = await succeeds(`%load ${file}\n%bench @${name}(${spelled}) --backend native`);
  const { rows, timings, setups, notes } = payloads.at(-1);
  const row = rows.findIndex(({ variant }) => variant === "clang");
  if (row < 0) throw new Error(`${name}: ${notes.join(" ")}`);

  const alone = Object.entries(linkings).map(([kind, linking]) => {
    const program = join(folder, `${name}-${kind}`);
    const build = [...setups[row].flags, ...linking, "-w", file, "main.c", "-lm", "-o", program];
    if (!existsSync(program)) execFileSync(requireClang("The benchmark", unknownLocation), build, { cwd: folder });
    return Number(execFileSync(program));
  });
  return [timings[row].median, ...alone];
}

const parts = process.argv.slice(2);
const chosen = cases.filter(({ name }) => parts.length === 0 || parts.some((part) => name.includes(part)));
if (chosen.length === 0) throw new Error(`no function's name contains ${parts.join(" or ")}`);

const best = chosen.map(() => [Infinity, Infinity, Infinity]);
const isClose = ([row, alone]) => Math.abs(row / alone - 1) <= TOLERANCE;
for (let turn = 0; turn < MOST_TURNS; turn++) {
  const open = [...chosen.keys()].filter((at) => turn < FEWEST_TURNS || !isClose(best[at]));
  if (open.length === 0) break;
  const kernel = openSession(folder);
  try {
    for (const at of open) {
      const times = await measure(chosen[at], kernel);
      best[at] = times.map((time, which) => Math.min(time, best[at][which]));
    }
  } finally {
    await kernel.session.close();
  }
}

const print = (name, ...cells) => console.log(name.padEnd(14) + cells.map((cell) => cell.padStart(14)).join(""));
print("ns per call", "clang row", "standalone", "ratio", "dynamic", "ratio");
for (const [at, [row, ...alone]] of best.entries()) {
  const cells = alone.flatMap((time) => [time.toFixed(0), (row / time).toFixed(2)]);
  print(chosen[at].name, row.toFixed(0), ...cells, isClose(best[at]) ? "" : "over 20% off");
  if (!isClose(best[at])) process.exitCode = 1;
}
