/** The outcomes that the files in `test/cases` state for the vectorizer and the hinted transforms. */
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compile, optimize, parse, print } from "../../src/index.js";
import { cloneOp } from "../../src/ir/clone.js";
import { runPasses } from "../../src/passes/driver.js";
import { defaultPipeline } from "../../src/passes/pipeline.js";
import { targets } from "../../src/targets/index.js";
import { analyzeUniformity } from "../../src/vectorizer/recipes/uniformity.js";
import { printPlan } from "../../src/vectorizer/text/print.js";
import { testWith } from "../support/tools.js";

async function study(name, options = {}) {
  const language = name.endsWith(".c") ? "c" : "llvm";
  const input = await parse(readFileSync(`test/cases/${name}`, "utf8"), { name, language });
  const module = cloneOp(input);
  const settings = { target: targets.sse, verifyEach: true, snapshots: true, ...options };
  const { remarks } = runPasses(module, defaultPipeline, settings);
  const loopsOf = (fn) => remarks.loops.filter((loop) => loop.function === fn);
  const remarksOn = (fn) => remarks.all.filter((remark) => loopsOf(fn).some(({ id }) => id === remark.loop));
  return { input, module, remarks, loopsOf, remarksOn };
}

async function call(module, name, args = [], backend = "wasm") {
  const chunks = [];
  const program = await compile(module, { backend, write: (text) => chunks.push(text) });
  return { results: program.call(name, args), printed: chunks.join("") };
}

const statuses = ({ pairs }) => pairs.map((pair) => pair.status).sort();
const fates = ({ hints }) => Object.fromEntries(hints.map(({ name, fate }) => [name, fate]));

for (const [file, fn, checks, expected] of [
  ["all-scoped", "one_group", 0, ["promised"]],
  ["all-scoped", "two_groups", 0, ["promised"]],
  ["outer-only", "rows", 1, ["checked"]],
  ["partial-checks", "partial", 1, ["checked", "promised"]],
  ["partial-indirect", "scatter", 0, ["promised", "promised", "safe"]],
]) {
  test(`ivdep-${file}: @${fn} is vectorized behind ${checks} checks`, async () => {
    const { loopsOf } = await study(`ivdep-${file}.ll`, { vf: 4 });
    const loop = loopsOf(fn).at(-1);
    assert.equal([loop.vectorized, loop.runtimeChecks, statuses(loop)], [true, checks, expected]);
  });
}

test("a pair with one scoped end keeps its dependence", async () => {
  const { module, loopsOf } = await study("ivdep-cross-scope.ll", { vf: 4 });
  const [{ vectorized, pairs }] = loopsOf("ripple");
  assert.equal([vectorized, pairs[0].status, pairs[0].distance], [false, "blocking", 1]);
  assert.equal((await call(module, "main")).results, [80n]);
});

test("an unscoped flag is checked against both arrays, and still toggles", async () => {
  const { module, loopsOf } = await study("ivdep-side-effect.ll", { vf: 4 });
  assert.equal([loopsOf("toggle")[0].vectorized, loopsOf("toggle")[0].runtimeChecks], [true, 2]);
  const destination = new Int32Array(9);
  await call(module, "toggle", [destination, new Int32Array(9), new Int32Array(1), 9]);
  assert.equal([...destination], [-1, 0, -1, 0, -1, 0, -1, 0, -1]);
});

testWith(["clang"], "the interpreter finds a false promise", async () => {
  const { input } = await study("ivdep-false-promise.c");
  const error = await call(input, "main", [], "interp").catch((thrown) => thrown);
  assert.match(error.message, /iteration 0/);
  assert.match(error.message, /iteration 1/);
});

test("lane demand: one address, four scalar loads, one broadcast", async () => {
  const { plan } = (await study("vplan-lane-demand.ll", { vf: 4 })).loopsOf("lanes")[0].plan;
  const facts = analyzeUniformity(plan);
  const named = (name) => plan.recipes().find((recipe) => recipe.result?.name === `ir<%${name}>`);
  assert.equal(
    ["pd", "j", "x"].map((name) => named(name).kind.name),
    ["single", "replicate", "replicate"],
  );
  assert.equal(facts.of(named("j").result), {
    isSingleScalar: false,
    onlyFirstLaneUsed: false,
    onlyScalarValuesUsed: true,
  });
  const text = printPlan(plan);
  assert.equal(text.match(/broadcast .*|buildvector .*/g), ["broadcast ir<%t>", "buildvector ir<%x>"]);
});

test("a guarded division never sees a zero", async () => {
  const { module, loopsOf } = await study("vplan-predicated-div.ll", { vf: 4 });
  assert.ok(loopsOf("guarded")[0].vectorized);
  for (const backend of ["interp", "wasm"]) {
    const values = Int32Array.of(0, 3, 0, 0, 4, 12, 0, 1, 0);
    await call(module, "guarded", [values, 12, 9], backend);
    assert.equal([...values], [-1, 4, -1, -1, 3, 1, -1, 12, -1]);
  }
});

test("a uniform condition stays scalar, and is broadcast only for a wide user", async () => {
  const { module, loopsOf } = await study("vplan-uniform-select.ll", { vf: 4, uf: 1 });
  const broadcasts = (fn) => printPlan(loopsOf(fn)[0].plan.plan).match(/broadcast .*/g);
  assert.equal([broadcasts("pick"), broadcasts("also_wide")], [["broadcast ir<%k>"], ["broadcast ir<%c>"]]);
  const text = await print(module, "llvm");
  assert.is(text.match(/select i1 %c, <4 x i32>/g).length, 2);
  assert.not.match(text, /extractelement/);
});

test("a single scalar is used only in its first lane once broadcasts are explicit, but not under LLVM's rule", async () => {
  const { steps, plan } = (await study("vplan-uniform-select.ll", { vf: 4 })).loopsOf("pick")[0].plan;
  const breakers = (subject, broadcastRule) => {
    const facts = analyzeUniformity(subject, { broadcastRule });
    const inputs = new Set(subject.recipes().flatMap((recipe) => recipe.inputs));
    return [...inputs].filter((value) => facts.of(value).isSingleScalar && !facts.of(value).onlyFirstLaneUsed);
  };
  assert.equal(
    breakers(steps[0].plan, "lanebook").map((value) => value.name),
    ["ir<%k>"],
  );
  assert.equal(breakers(plan, "lanebook"), []);
  assert.equal(
    breakers(plan, "llvm").map((value) => value.recipe.kind.name),
    ["broadcast"],
  );
});

for (const name of ["axpy_ivdep", "total_simd"]) {
  test(`the @simd loop of Julia's unoptimized ${name} is vectorized with no check`, async () => {
    const { remarks } = await study(`julia/${name}.unopt.ll`, { target: targets.avx2 });
    assert.equal(
      remarks.loops.filter((loop) => loop.vectorized).map((loop) => loop.runtimeChecks),
      [0],
    );
  });
}

testWith(["clang"], "each form of disable is obeyed, and each dropped hint is named", async () => {
  const { loopsOf } = await study("loop-disable-rules.c");
  const shape = (fn) => [loopsOf(fn)[0].vectorized, loopsOf(fn)[0].vf];
  assert.equal(["no_vector", "no_unroll", "full_wins", "odd_width"].map(shape), [
    [false, 1],
    [true, 4],
    [false, 1],
    [true, 4],
  ]);
  assert.equal([loopsOf("no_unroll")[0].uf, loopsOf("flat_list")[0].uf], [1, 2]);
  const fateOf = (fn, name) => fates(loopsOf(fn)[0])[name];
  assert.equal(
    [fateOf("full_wins", "unroll.full"), fateOf("full_wins", "vectorize.enable")],
    ["applied", "superseded"],
  );
  assert.is(fateOf("flat_list", "unroll.count"), "applied");
  assert.is(fateOf("lost_pipeline", "pipeline.disable"), "superseded");
  assert.is(fateOf("odd_width", "vectorize.width"), "refused");
});

testWith(["clang"], "a chain of four transforms runs in order on both parts", async () => {
  const { module, loopsOf, remarksOn } = await study("loop-followup-chain.c");
  const chain = fates(loopsOf("chain")[0]);
  assert.equal(
    [chain["distribute.enable"], chain["vectorize.width"], chain["unroll.count"]],
    ["applied", "applied", "applied"],
  );
  assert.ok(chain["pipeline.initiationinterval"]);
  assert.match(
    loopsOf("chain")[0].hints.find(({ name }) => name === "vectorize.width").reason,
    /not to every part.*hist\[/,
  );
  assert.ok(remarksOn("chain").some(({ message }) => message.startsWith("loop not vectorized: the load from hist[")));
  const [histogram, out] = [new Int32Array(3), Int32Array.from({ length: 77 }, (_, i) => i)];
  await call(module, "chain", [histogram, out.map((i) => i % 3), out, 77]);
  assert.equal([[...histogram], out.every((value, i) => value === 7 * i)], [[26, 26, 25], true]);
});

testWith(["clang"], "a forced transform that cannot run warns, and its followups still run", async () => {
  const { loopsOf, remarksOn } = await study("loop-forced-failure.c");
  const warnings = (fn) =>
    remarksOn(fn).flatMap(({ kind, message }) => (kind === "warning" ? message.split(":")[0] : []));
  assert.equal(["carried", "opaque", "unknown_trips", "nothing_to_split"].flatMap(warnings), [
    "loop not interleaved",
    "loop not unrolled",
    "loop not distributed",
  ]);
  // LLVM refuses this one, which is a scan through memory.
  assert.ok(loopsOf("carried")[0].vectorized);
  const asWritten = await study("loop-forced-failure.c", { vf: 4 });
  assert.match(asWritten.remarksOn("carried").find(({ kind }) => kind === "warning").message, "loop not vectorized");
  assert.is(fates(asWritten.loopsOf("carried")[0])["unroll.count"], "applied");
  assert.is(loopsOf("nothing_to_split")[0].vf, 8);
  // LLVM warns here only because its pass is off by default.
  assert.is(fates(loopsOf("jam")[0])["unroll_and_jam.count"], "applied");
});

testWith(["clang"], "only a hint in the source lets a float sum be reordered", async () => {
  const { input, module, loopsOf } = await study("loop-hint-reorders-floats.c");
  assert.equal([loopsOf("plain")[0].vectorized, loopsOf("plain")[0].blockers[0].code], [false, "float-order"]);
  assert.ok(loopsOf("hinted")[0].reordersFloats);
  assert.is((await call(module, "main")).printed, "16777216 16777264\n");
  assert.match((await call(optimize(input, { vf: 8 }).module, "main")).printed, /^16777216 /);
});

test.run();
