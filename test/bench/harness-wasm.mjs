// Checks that wasm builds of one kernel file agree, and times them interleaved at n = 4096.
// Usage: node harness-wasm.mjs [-d fresh|on|off] kernels.c label=build.wasm...   As harness.c does it.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { bytes, fill, N } from "./buffers.mjs";

setFlagsFromString("--no-liftoff");
const ROUNDS = 40,
  SIZES = [0, 1, 2, 3, 7, 8, 9, 31, 33, 67, 255, 1000, N];
// Offsets of a, b and c within one buffer.
const OVERLAPS = [
  [0, 0, 0],
  [0, 1, 2],
  [2, 1, 0],
  [0, 9, 40],
  [33, 0, 5],
];
const PITCH = Math.ceil(bytes(N) / 4096) * 4096 + 4096 + 576;
const {
  values: { signs },
  positionals: [source, ...args],
} = parseArgs({ options: { signs: { type: "string", short: "d" } }, allowPositionals: true });

// There is no libm here, so clang's builds call JavaScript. No kernel gives `fminf` or `fmaxf` a NaN.
const { exp, log, sin, cos, tanh, min, max } = Math;
const libm = { exp, expf: exp, logf: log, sinf: sin, cosf: cos, tanhf: tanh, fminf: min, fmaxf: max };

const builds = args.map((arg) => {
  const [label, path] = arg.split("=");
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path)), { env: libm });
  const base = exports.memory.grow(Math.ceil((7 * PITCH) / 65536)) * 65536;
  const at = Array.from({ length: 7 }, (_, k) => base + k * PITCH);
  const view = (Type, k, n) => new Type(exports.memory.buffer, at[k], bytes(n) / Type.BYTES_PER_ELEMENT);
  return { label, exports, at, view };
});

function same(want, got, close, n) {
  return want.at.every((_, k) => {
    if (!Buffer.compare(want.view(Uint8Array, k, n), got.view(Uint8Array, k, n))) return true;
    const g = got.view(Float32Array, k, n);
    return (
      close &&
      k === 2 &&
      want.view(Float32Array, k, n).every((w, i) => Math.abs(w - g[i]) <= 1e-5 * Math.max(1, Math.abs(w)))
    );
  });
}

function timeBatch({ exports, at: [a, b, c, p, q, x, y] }, name, times) {
  const f = exports[name],
    start = performance.now();
  for (let i = 0; i < times; i++) f(N, a, b, c, p, q, x, y);
  return ((performance.now() - start) * 1e6) / times;
}

function time(build, name, times) {
  if (signs !== "fresh") return timeBatch(build, name, times);
  const a = build.view(Float32Array, 0, N);
  let total = 0;
  for (let call = 0; call < times; call++) {
    for (let i = 0; i < N; i++) a[i] = 2 * Math.random() - 1;
    total += timeBatch(build, name, 1);
  }
  return total / times;
}

console.log(["kernel", ...builds.map((b) => b.label)].join("\t"));
for (const [, filled, check, name] of readFileSync(source, "utf8").matchAll(
  /^\/\/ fill=(\w+) check=(\w+).*\n.*?void (\w+)/gm,
)) {
  const wrong = new Set();
  const layouts = name.startsWith("alias_") ? [[], ...OVERLAPS] : [[]];
  for (const [n, layout] of SIZES.flatMap((size) => layouts.map((offsets) => [size, offsets])))
    for (const b of builds) {
      fill(b, filled === "f64", n, signs);
      b.exports[name](n, ...b.at.map((at, k) => (k < layout.length ? b.at[0] + 4 * layout[k] : at)));
      if (same(builds[0], b, check === "close", n) || wrong.has(b)) continue;
      console.error(`${name}: ${b.label} differs at n=${n}`);
      wrong.add(b);
      process.exitCode = 1;
    }
  const times = builds.map((b) => Math.ceil(2e5 / Math.min(time(b, name, 4), time(b, name, 4))));
  const best = builds.map(() => Infinity);
  for (let r = 0; r < ROUNDS; r++) {
    for (const [j, b] of builds.entries()) best[j] = Math.min(best[j], time(b, name, times[j]));
  }
  console.log([name, ...builds.map((b, j) => (wrong.has(b) ? "WRONG" : best[j].toFixed(1)))].join("\t"));
}
