/** The transforms of nests: which nests get them and which must not, and the results, by JavaScript's own loops or by clang. */
import { test } from "uvu";
import * as assert from "uvu/assert";
import { addCounters, readCounters } from "../../kernel/measure/counters.js";
import { load } from "../../src/api/emit.js";
import { examineLoops } from "../../src/api/explain.js";
import { optimizeInPlace } from "../../src/api/optimize.js";
import { nestSpaces } from "../../src/api/spaces.js";
import { loopVersion } from "../../src/dialects/loop-attributes.js";
import { optimize, parse, run } from "../../src/index.js";
import { f64 } from "../../src/ir/types.js";
import { verify } from "../../src/ir/verifier.js";
import { isInTunedLoop } from "../../src/passes/loops/nest-guard.js";
import { isInFallback } from "../../src/passes/vectorize/verdicts.js";
import { compileC } from "../../src/syntax/c/index.js";
import { Tally, testFunctions } from "../property/c/harness.js";
import { randomRecipe } from "../property/c/recipes.js";
import { testWith } from "../support/tools.js";

const inC = (name, body) => testWith(["clang"], name, body);
const sourceOf = (body, qualifier = "") => `#define FOR(i, from, to) for (int i = from; i < to; i++)
void f(int n, int ld, double *${qualifier} a, double *${qualifier} b, double *${qualifier} c) { ${body} }`;
const moduleOf = async (text) => (await compileC({ name: "nest.c", text })).module;

async function codesOf(body, qualifier) {
  const { remarks } = optimizeInPlace(await moduleOf(sourceOf(body, qualifier)), { target: "avx2" });
  return remarks.all.map(({ code }) => code);
}

const TERM = "a[i * n + k] * b[k * n + j]";
const CELL = "a[i * n + j]";
const HINT = '_Pragma("clang loop interleave_count(2)")';
// biome-ignore format: a table
const nests = [
  ["cache-tiling", true, `FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) c[i * n + j] += ${TERM};`],
  ["cache-tiling", true, `FOR(k, 0, n) FOR(i, 0, n) FOR(j, i, n) c[i * ld + j] -= ${TERM};`],
  ["cache-tiling", true, `FOR(i, 0, n) FOR(j, i, n) { double s = 0; FOR(k, 0, n) s += ${TERM}; c[i * n + j] = c[j * n + i] = s; }`],
  ["distribute-nest", true, `FOR(i, 0, n) { FOR(j, 0, n) c[i * n + j] *= 2; FOR(k, 0, n) FOR(j, 0, n) c[i * n + j] += ${TERM}; }`],
  ["cache-tiling", false, `FOR(i, 0, n) { FOR(j, 0, n) c[i * n + n + j] = c[i * n + j - n]; FOR(k, 0, n) FOR(j, 0, n) c[i * n + j] += ${TERM}; }`],
  ["cache-tiling", false, "FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) c[i * n + j] += a[i * n + k] * c[k * n + j];"],
  ["cache-tiling", false, `FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) c[i + j] += ${TERM};`],
  ["cache-tiling", false, "FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) c[i * n + j] += a[i + j + k] * b[k * n + j];"],
  ["cache-tiling", false, `FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) c[i * n + j] += ${TERM}; if (ld) f(n, ld - 1, a, c, b), *a = 0;`],
  ["cache-tiling", false, `void next(int); FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) c[i * n + j] += ${TERM}; next(n);`],
  ["cache-tiling", true, `FOR(i, 0, n) FOR(j, 0, ld) FOR(k, 0, n) ((double (*)[1100])c)[i][j] += ${TERM};`],
  ["cache-tiling", true, `FOR(i, 0, n) FOR(j, 0, n) { double s = c[i * n + j]; FOR(k, 0, n) c[i * n + j] = s += ${TERM}; }`],
  ["interchange", true, "FOR(j, 0, n) FOR(i, 0, n) FOR(k, 0, i) b[i * n + j] -= a[i * n + k] * b[k * n + j];"],
  ["interchange", false, "FOR(j, 1, n) FOR(i, 0, n) FOR(k, i, n) b[i * n + j] -= a[i * n + k] * b[k * n + j - 1];"],
  ["expand-scalars", true, `FOR(j, 0, n) { double s = 0; FOR(i, 0, ld) s += ${CELL}; c[j] = s / ld; }`],
  ["expand-scalars", true, `FOR(j, 0, n) { double s = c[j]; FOR(i, j + 1, n) s -= ${CELL} * b[i]; c[j] = s; }`],
  ["expand-scalars", true, `FOR(j, 0, n) FOR(i, 0, n - j) c[j] += ${CELL};`],
  ["expand-scalars", true, `FOR(j, 0, n) { double s = 0; FOR(i, 0, j) s += ${CELL}; FOR(i, 0, j) ${CELL} -= s; }`],
  ["expand-scalars", true, "FOR(j, 0, n) { double s = 0, *p = a + j; FOR(i, 0, n) s += *p, p += ld; *c++ = s; }"],
  ["expand-scalars", false, `FOR(j, 0, n) { double s = 0; FOR(i, 0, j) s += ${CELL} * c[i]; c[j] = s; }`],
  ["expand-scalars", false, `FOR(j, 1, n) { double s = c[j - 1]; FOR(i, j, n) s += ${CELL}; c[j] = s; }`],
  ["expand-scalars", false, `double s = 0; FOR(j, 0, n) { FOR(i, j, n) s += ${CELL}; c[j] = s; }`],
  ["expand-scalars", false, "FOR(j, 1, n) { double s = 0; FOR(i, j, n) a[i * n + j] = s += a[i * n + n + j - 1]; }"],
  ["expand-scalars", false, `FOR(j, 0, n) { double s = 0; FOR(i, 0, 2 * j) s += ${CELL}; c[j] = s; }`],
  ["expand-scalars", false, "FOR(j, 0, n) { double s = 0; FOR(i, j, n) s += a[j * n + i]; c[j] = s; }"],
  ["expand-scalars", false, `FOR(j, 0, 100) { double s = 0; FOR(i, 0, 100) s += ${CELL}; c[j] = s; }`],
  ["expand-scalars", false, `FOR(j, 0, n) { double s = 0; ${HINT} FOR(i, j, n) s += ${CELL}; c[j] = s; }`],
  ["expand-scalars", false, `void next(int); FOR(j, 0, n) { double s = 0; FOR(i, j, n) s += ${CELL}; c[j] = s; } next(n);`],
  ["fuse", true, "FOR(i, 0, n) c[i] = a[i] + 1; FOR(i, 0, n) b[i] = c[i] * a[i];"],
  ["fuse", true, "FOR(i, 1, n) c[i] = a[i - 1] + a[i + 1]; FOR(i, 1, n) a[i] = c[i];"],
  ["fuse", true, `FOR(i, 0, ld) FOR(j, 0, n) b[i] += ${CELL}; FOR(j, 0, n) FOR(i, 0, ld) c[j] += ${CELL} * b[i];`],
  ["fuse", false, `FOR(j, 0, n) FOR(i, 0, n) c[j] += ${CELL}; FOR(i, 0, n) FOR(j, 0, n) b[i] += ${CELL} * c[j];`],
  ["fuse", false, `FOR(i, 0, n) FOR(j, 0, n) ${CELL} += b[j]; FOR(j, 0, n) { double s = 0; FOR(i, 0, n) s += ${CELL}; c[j] = s; }`],
  ["fuse", false, "FOR(i, 0, n) c[i] = a[i] + 1; FOR(i, 0, n) b[i] = c[n - 1 - i] * a[i];"],
  ["fuse", false, "FOR(i, 0, n) c[i] = a[i] + 1; FOR(i, 0, n) b[i] = c[i + 5];"],
  ["fuse", false, "long s = 0; FOR(i, 0, n) s += a[i] > 0; FOR(i, 0, n) b[i] = a[i] * s;"],
  ["fuse", false, "FOR(i, 0, n) a[i] += 1; FOR(i, 0, n) b[i] += 1;"],
  ["fuse", false, "FOR(i, 0, n) a[i] += 1; FOR(i, 0, ld) b[i] = a[i];"],
  ["fuse", false, "FOR(i, 0, 1000) a[i] += 1; FOR(i, 0, 1000) b[i] = a[i];"],
  ["fuse", false, "FOR(i, 0, n) a[i] += 1; FOR(i, 0, n) b[i + 1] = b[i] / a[i];"],
  ["fuse", false, "FOR(i, 0, n) a[i] += 1; FOR(i, 0, n) b[i] = __builtin_sin(a[i]) / __builtin_cos(a[i]);"],
  ["fuse", false, `FOR(i, 0, n) a[i] += 1; ${HINT} FOR(i, 0, n) b[i] = a[i];`],
  ["fuse", false, `FOR(i, 0, n) { FOR(j, 0, n) ${CELL} += 1; FOR(j, 0, n) b[i * n + j] = ${CELL}; }`],
  ["split-iterations", true, "FOR(j, 0, n) a[j] += a[ld] * b[j];"],
  ["skip-idle-work", true, "FOR(j, 0, n) if (a[j] > 9) c[j] = __builtin_sqrt(a[j]) / (1 + a[j]);"],
  ["skip-idle-work", false, "FOR(j, 0, n) if (a[j] > 9) c[j] = a[j] + 1;"],
];

for (const [code, applies, body] of nests) {
  inC(`${applies ? "" : "no "}${code}: ${body}`, async () => {
    for (const qualifier of ["", "restrict"]) assert.is((await codesOf(body, qualifier)).includes(code), applies);
  });
}

const filled = (length, seed) => Float64Array.from({ length }, (_, at) => ((at * seed) % 101) / 7 - 5);

inC("tiles run only where arrays and rows are apart, and the product has the same bits either way", async () => {
  const body = "FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) c[i * ld + j] += a[i * n + k] * b[j * n + k];";
  const text = `${sourceOf(body).replace("void f", "__attribute__((noinline)) void f")} void g(int n, int ld, int at, double *all) { f(n, ld, all, all + n * n, all + at); }`;
  const n = 37;
  for (const [ld, at, isTiled] of [
    [n + 3, 2 * n * n, true],
    [n, 2 * n * n, true],
    [n - 1, 2 * n * n, false],
    [n, 2 * n * n - 1, false],
  ]) {
    const module = await moduleOf(text);
    const { remarks } = optimizeInPlace(module, {});
    const isKernel = (loop) => loopVersion(loop) === "vector" && !isInFallback(loop);
    const counters = addCounters(module, {
      verdictOf: (loop) => (isKernel(loop) ? remarks.verdictOf(loop) : undefined),
    });
    const [actual, expected] = [filled(4 * n * n, 37), filled(4 * n * n, 37)];
    for (let i = 0; i < n; i++)
      for (let j = 0; j < n; j++)
        for (let k = 0; k < n; k++) expected[at + i * ld + j] += expected[i * n + k] * expected[n * n + j * n + k];

    const program = await load(module, "wasm", { entries: ["g", ...counters.map(({ getter }) => getter)] });
    const all = { buffer: actual.buffer, byteOffset: 0, element: f64, shape: [actual.length] };
    program.call("g", [BigInt(n), BigInt(ld), BigInt(at), all]);
    assert.equal(actual, expected);
    assert.is(
      readCounters(program, counters).some(({ trips }) => trips > 0),
      isTiled,
    );
    program.dispose();
  }
});

/** Runs the body on three places of one array, at the real size of the cache. Gives the trips of the vector loops in made-up loops. */
async function tripsInVariant(body, sizes, places, all) {
  const caller = `void g(int n, int ld, double *all) { f(n, ld, ${places.map((at) => `all + ${at}`)}); }`;
  const module = await moduleOf(`${sourceOf(body).replace("void f", "__attribute__((noinline)) void f")} ${caller}`);
  const { remarks } = optimizeInPlace(module, {});
  const isCounted = (loop) => loopVersion(loop) === "vector" && isInTunedLoop(loop);
  const counters = addCounters(module, {
    verdictOf: (loop) => (isCounted(loop) ? remarks.verdictOf(loop) : undefined),
  });
  const program = await load(module, "wasm", { entries: ["g", ...counters.map(({ getter }) => getter)] });
  program.call("g", [...sizes.map(BigInt), { buffer: all.buffer, byteOffset: 0, element: f64, shape: [all.length] }]);
  const trips = readCounters(program, counters).reduce((total, count) => total + count.trips, 0);
  program.dispose();
  return trips;
}

const sameBits = (a, b) => Buffer.from(a.buffer).equals(Buffer.from(b.buffer));

inC("strips run only where a triangle is large and apart, and each sum has the same bits either way", async () => {
  const body = "FOR(j, 0, n) { double s = b[j]; FOR(i, 0, j + 1 - ld) s += a[i * n + j]; c[j] = s / 3; }";
  for (const [n, ld, isApart, isByRows] of [
    [5000, 4900, true, true],
    [401, 0, true, true],
    [401, 0, false, false],
    [61, 0, true, false],
  ]) {
    const size = (n - ld) * n;
    const [b, c] = [size, isApart ? size + n : 2 * n - 1];
    const [actual, expected] = [filled(size + 2 * n, 37), filled(size + 2 * n, 37)];
    for (let j = 0; j < n; j++) {
      let s = expected[b + j];
      for (let i = 0; i < j + 1 - ld; i++) s += expected[i * n + j];
      expected[c + j] = s / 3;
    }
    assert.is((await tripsInVariant(body, [n, ld], [0, b, c], actual)) > 0, isByRows);
    assert.ok(sameBits(actual, expected));
  }
});

inC("blocks run only where arrays are large and apart, and a loop that lags sees what it saw before", async () => {
  const body = "FOR(i, 0, n) b[i] = a[i] - a[i + 2]; FOR(i, 0, n - 1) a[i + 1] = b[i + 1] / 3 + c[i];";
  for (const [n, isApart, isFused] of [
    [200_003, true, true],
    [200_003, false, false],
    [1003, true, false],
  ]) {
    const [b, c] = [n + 2, isApart ? 2 * n + 2 : n + 700];
    const [actual, expected] = [filled(3 * n + 2, 37), filled(3 * n + 2, 37)];
    for (let i = 0; i < n; i++) expected[b + i] = expected[i] - expected[i + 2];
    for (let i = 0; i < n - 1; i++) expected[i + 1] = expected[b + i + 1] / 3 + expected[c + i];
    assert.is((await tripsInVariant(body, [n, 0], [0, b, c], actual)) > 0, isFused);
    assert.ok(sameBits(actual, expected));
  }
});

inC("a row length that fused loops compute is there for the next loops to be fused", async () => {
  const count = "long m = 0; FOR(i, 0, n) a[i] += 1; FOR(i, 0, n) m += a[i] > 0;";
  const scale = (to, from) => `FOR(i, 0, ld) for (long j = 0; j < m; j++) ${to}[i * m + j] = 2 * ${from}[i * m + j];`;
  const module = await moduleOf(sourceOf(count + scale("b", "a") + scale("c", "b")));
  const { remarks } = optimizeInPlace(module, { target: "avx2" });
  verify(module);
  assert.is(remarks.all.filter(({ code }) => code === "fuse").length, 4);
});

inC("a loop that is vectorized only in the fallback does not list the conditions of the strips", async () => {
  const text = sourceOf(`FOR(j, 0, n) { long s = 0; FOR(i, j, n) s += ${CELL}; c[j] = s; }`).replaceAll(
    "double",
    "int",
  );
  const [columns, rows] = optimizeInPlace(await moduleOf(text), { target: "avx512", vf: 4 }).remarks.loops;
  assert.match(columns.conditions.join(), "walked by rows");
  assert.ok(rows.vectorized);
  assert.not.match(rows.conditions.join(), "walked by rows");
});

inC("fused loops keep their verdicts, and a width of 1 turns both transforms off", async () => {
  const text = sourceOf(`FOR(i, 0, n) FOR(j, 0, n) ${CELL} += b[j]; FOR(j, 0, n) FOR(i, 0, n) c[j] += ${CELL};`);
  const outcomeOf = async (options) => {
    const { remarks } = optimizeInPlace(await moduleOf(text), { target: "avx2", ...options });
    const verdicts = remarks.loops.map(({ vectorized, vf, blockers }) => [vectorized, vf, blockers[0]?.code]);
    return { verdicts, codes: remarks.all.map(({ code }) => code).filter((code) => /fuse|expand/.test(code)) };
  };
  const [fused, plain] = [
    await outcomeOf({}),
    await outcomeOf({ passes: ["default", "no-fuse", "no-expand-scalars"] }),
  ];
  assert.equal([fused.codes, plain.codes], [["fuse", "fuse", "expand-scalars"], []]);
  assert.equal(fused.verdicts, plain.verdicts);
  assert.equal((await outcomeOf({ vf: 1 })).codes, []);
});

inC("a row is not loaded ahead of the stores that it waits for", async () => {
  for (const distance of [1, 2, 3]) {
    const body = `FOR(i, 0, n) FOR(j, ${distance}, n) c[i * n + j] = 1 / (4 - b[i * n + j] * c[i * n + j - ${distance}]);`;
    const text = sourceOf(`_Pragma("clang loop vectorize_width(4)") ${body}`, "restrict").replaceAll("double", "float");
    const { module, loops } = optimize(await parse(text, { language: "c" }));
    assert.ok(loops[0].vectorized);
    const n = 19;
    const [b, c, expected] = [3, 5, 5].map((seed) => Float32Array.from(filled(n * n, seed)));
    for (let at = 0; at < n * n; at++)
      if (at % n >= distance) expected[at] = 1 / Math.fround(4 - Math.fround(b[at] * expected[at - distance]));
    await run(module, "f", [n, 0, new Float32Array(1), b, c]);
    assert.equal(c, expected);
  }
});

for (const [pattern, code, backend] of [
  ["largeProduct", "cache-tiling", "wasm"],
  ["largeProduct", "cache-tiling", "native"],
  ["columnSolve", "interchange", "wasm"],
  ["columnSums", "expand-scalars", "wasm"],
  ["neighbours", "fuse", "wasm"],
  ["rowSweeps", "transpose-loads", "wasm"],
  ["crossing", "split-iterations", "wasm"],
]) {
  inC(`random nests of the kind ${pattern} agree with clang on ${backend}, and some get ${code}`, async () => {
    const tally = new Tally();
    const recipes = Array.from({ length: 16 }, (_, seed) => randomRecipe(seed, pattern));
    assert.equal(await testFunctions(recipes, { backend, target: backend, firstCacheBytes: 1024 }, tally), []);
    assert.ok(tally.isSound && tally.transformed[code] >= 2, String(tally));
  });
}

async function spaceOf(body) {
  const module = await moduleOf(sourceOf(body, "restrict"));
  const [space] = nestSpaces(module, {}, examineLoops(module, {}));
  const distanceOf = ({ from, to, kind }) => {
    const [earlier, later] = [from, to].map((point) => space.points[point].place);
    return `${kind} ${later[0] - earlier[0]} ${later[1] - earlier[1]}`;
  };
  return { ...space, distances: [...new Set(space.arrows.map(distanceOf))].sort() };
}

inC("an iteration space has the nest's shape and distances", async () => {
  const { points, distances, axes } = await spaceOf(
    "FOR(i, 0, n) FOR(j, i, n) a[i * ld + j] = a[i * ld - ld + j + 1] + a[i * ld + j + 2];",
  );
  assert.equal([points.length, axes, distances], [36, ["`i`", "`j`"], ["flow 1 -1", "order 0 2"]]);
});

inC("the new order of an iteration space turns no dependence round", async () => {
  for (const [body, change, tiles] of [
    ["FOR(j, 0, n) FOR(i, 1, n) a[i * n + j] = 2 * a[i * n - n + j];", "`i` outside `j`", 0],
    [`FOR(i, 0, n) FOR(j, 0, n) { double s = 0; FOR(k, 0, n) s += ${TERM}; c[i * n + j] = s; }`, "tiles of", 4],
    [`FOR(j, 0, n) { double s = 0; FOR(i, 0, n) s += ${CELL}; c[j] = s; }`, "`i` outside `j`", 0],
  ]) {
    const space = await spaceOf(body);
    assert.match(space.changes[0], change);
    assert.is(new Set(space.tiles).size, tiles);
    assert.ok(space.arrows.length > 40 && space.arrows.every(({ from, to }) => space.steps[from] < space.steps[to]));
    assert.ok(new Set(space.steps).size < 0.6 * space.points.length);
  }
});

inC("an iteration space shows the rows of a triangle, and the blocks of a fused nest", async () => {
  const triangle = await spaceOf(`FOR(j, 0, n) { double s = 0; FOR(i, j, n) s += ${CELL}; c[j] = s; }`);
  const firstStepOfRow = (i) => Math.min(...triangle.steps.filter((_, at) => triangle.points[at].place[1] === i));
  assert.ok(triangle.points.every(({ place: [, i] }, at) => triangle.steps[at] < firstStepOfRow(i + 1)));

  const fused = await spaceOf(`FOR(j, 0, n) FOR(i, 0, n) c[j] += ${CELL}; FOR(i, 0, n) FOR(j, 0, n) ${CELL} += b[j];`);
  assert.match(fused.changes[0], "blocks of `i`");
  assert.equal(
    fused.tiles,
    fused.points.map(({ iterations: [, i] }) => Math.floor(i / 4)),
  );
  assert.ok(fused.arrows.length > 40 && fused.arrows.every(({ from, to }) => fused.steps[from] < fused.steps[to]));
});

inC("no value is passed on within one drawn vector", async () => {
  for (const body of [
    "FOR(i, 0, n) FOR(j, 2, n) a[i * ld + j] = a[i * ld + j - 2] * 3 / b[j];",
    "FOR(k, 0, n) FOR(i, 0, n) FOR(j, 0, n) a[i * n + j] += a[i * n + k] * b[j];",
  ]) {
    const { arrows, steps, changes } = await spaceOf(body);
    const flows = arrows.filter(({ kind }) => kind === "flow");
    assert.match(changes.join(), "lanes over `j`");
    assert.ok(flows.length > 8 && flows.every(({ from, to }) => steps[from] < steps[to]));
  }
});

inC("a space gives a variable one value, and says when it is cut", async () => {
  const square = await spaceOf("double (*m)[n] = (void *)a; FOR(i, 0, n) FOR(j, 0, n) m[i][j] = m[j][i] + 1;");
  assert.equal([square.choices, square.isCut], [["`n` = 8"], false]);
  assert.ok((await spaceOf("FOR(i, 1, n) FOR(j, 0, 64) a[i * 64 + j] = a[i * 64 - 1 - j];")).isCut);
});

inC("the products of one function share their buffers", async () => {
  const product = (to) => `FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) ${to}[i * n + j] += a[i * n + k] * a[j * n + k];`;
  const module = await moduleOf(sourceOf(["b", "c", "b"].map(product).join(" ")));
  assert.is(optimizeInPlace(module, {}).remarks.tilings.length, 3);
  assert.is(module.nested().filter(({ name }) => name === "llvm.alloca").length, 2);
});

inC("`no-` takes a pass out of the pipeline", async () => {
  const module = await moduleOf(sourceOf(nests[0][2]));
  const { remarks } = optimizeInPlace(module, { passes: ["default", "no-tile-products"] });
  assert.equal([remarks.tilings.length, remarks.loops.some(({ vectorized }) => vectorized)], [0, true]);
});

test.run();
