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
  ]) {
    const space = await spaceOf(body);
    assert.match(space.changes[0], change);
    assert.is(new Set(space.tiles).size, tiles);
    assert.ok(space.arrows.length > 40 && space.arrows.every(({ from, to }) => space.steps[from] < space.steps[to]));
    assert.ok(new Set(space.steps).size < 0.6 * space.points.length);
  }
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
