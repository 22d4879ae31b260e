/** Optimizes random loops, runs them on a backend, and compares with the interpreter on the loops as they were written. */

import { compileInterpreter, copyArrays, Interpreter } from "../../src/backends/interpreter/index.js";
import { BrokenPromiseTrap } from "../../src/backends/interpreter/machine.js";
import { Random } from "../../src/check/random.js";
import { VSCALE } from "../../src/dialects/loop-attributes.js";
import { integerAttr } from "../../src/ir/attributes.js";
import { cloneOp } from "../../src/ir/clone.js";
import { lowerForBackend } from "../../src/passes/backend-pipeline.js";
import { runPasses } from "../../src/passes/driver.js";
import { expandMath } from "../../src/passes/lower/math/index.js";
import { defaultPipeline } from "../../src/passes/pipeline.js";
import { isArrayValue, readElements } from "../../src/runtime/arrays.js";
import { Trap } from "../../src/runtime/program.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { targets } from "../../src/targets/index.js";
import { makeArguments, simplerRecipes, writeFunction } from "./generate.js";

const MAX_STEPS = 20_000_000;
const QEMU_FAULT = "a fault of qemu 7";

const backends = {
  interp: (module) => compileInterpreter(module, { maxSteps: MAX_STEPS }),
  wasm: async (module) => (await import("../../src/backends/wasm/index.js")).compileWasm(module),
  native: async (module) => (await import("../../src/backends/native/index.js")).compileNative(module),
};

/** These run under qemu, each at the lengths that its machines have. */
const EMULATED = { neon: [1], sve: [1, 2, 4], rvv: [2, 4, 8] };

async function load(module, { backend }, options) {
  if (backend in EMULATED) {
    lowerForBackend(module, "native", options);
    return (await import("../../src/backends/native/emulated.js")).compileEmulated(module, options.target);
  }
  lowerForBackend(module, backend, { ...options, target: { ...options.target, scalable: undefined } });
  return backends[backend](module);
}

/** Any target's plan must run on any backend, so the cost model is drawn at random too. A tiny cache makes many tiles. */
export function randomSettings(seed, backend) {
  const random = new Random(seed);
  const isOwn = backend in EMULATED || (backend === "wasm" && random.chance(0.7));
  const target = isOwn ? backend : random.pick(Object.keys(targets));
  const forced = random.chance(0.6) ? { vf: random.pick([2, 4, 4, 8, 16]), uf: random.pick([1, 1, 2, 3]) } : {};
  const aliasChecks = random.chance(0.1) ? "overlap" : "difference";
  const firstCacheBytes = random.pick([undefined, 128, 256, 256]);
  return {
    backend,
    target,
    ...forced,
    aliasChecks,
    firstCacheBytes,
    vscale: random.pick(EMULATED[backend] ?? [1, 2, 4]),
  };
}

export class Tally {
  loops = 0;
  vectorized = 0;
  scalable = 0;
  /** Loops on which qemu itself gives up. */
  unjudged = 0;
  runs = 0;
  /** Runs on which the loop as it was written traps. Only a broken promise should. */
  traps = 0;
  /** By pattern, for the loops that have only one: `[loops, vectorized]`. */
  patterns = new Map();
  /** For each transform of nests, the functions that it was applied to. */
  transformed = { "cache-tiling": 0, fuse: 0, "expand-scalars": 0 };

  count({ recipe, verdicts, applied }) {
    for (const code of Object.keys(this.transformed)) this.transformed[code] += Number(applied.includes(code));
    const isVectorized = verdicts.length > 0;
    this.scalable += Number(verdicts.some(({ isScalable }) => isScalable));
    this.loops++;
    this.vectorized += Number(isVectorized);
    const names = [...recipe.parts.map((part) => part.name), ...(recipe.exitSeed === undefined ? [] : ["earlyExit"])];
    if (names.length !== 1) return;
    const [loops, vectorized] = this.patterns.get(names[0]) ?? [0, 0];
    this.patterns.set(names[0], [loops + 1, vectorized + Number(isVectorized)]);
  }
}

function inputsAround(width, seed) {
  const random = new Random(seed);
  const trips = [0, 1, width - 1, width, width + 1, 2 * width + random.between(0, width)];
  const apart = [...new Set(trips)].map((count) => ({ trips: count, overlaps: false }));
  const overlapping = [width, 2 * width + 1].map((count) => ({ trips: count, overlaps: true }));
  return [...apart, ...overlapping].map((input) => ({ ...input, seed: random.bits() }));
}

const spell = (value) => (Object.is(value, -0) ? "-0" : String(value));

/** `Object.is` holds all NaNs equal, and tells the zeros apart. */
function firstDifference(label, expected, actual) {
  const at = expected.findIndex((value, position) => !Object.is(value, actual[position]));
  return at < 0 ? undefined : `${label}[${at}] is ${spell(actual[at])}, and should be ${spell(expected[at])}`;
}

function compareRuns(fn, expected, actual) {
  const differences = fn.parameters.map(({ name }, position) => {
    const [before, after] = [expected.args[position], actual.args[position]];
    if (!isArrayValue(before) || Buffer.from(before.buffer).equals(Buffer.from(after.buffer))) return undefined;
    const whole = { byteOffset: 0, shape: [(8 * before.buffer.byteLength) / before.element.width] };
    const [wanted, found] = [before, after].map((array) => readElements({ ...array, ...whole }));
    return firstDifference(`the buffer of ${name}`, wanted, found);
  });
  return firstDifference("results", expected.results, actual.results) ?? differences.find(Boolean);
}

function describeArguments(fn, args) {
  const described = args.map((value, position) => {
    const { name } = fn.parameters[position];
    if (!isArrayValue(value)) return `${name} = ${spell(value)}`;
    const owner = fn.parameters[args.findIndex((other) => other.buffer === value.buffer)].name;
    return `${name} = [${readElements(value).map(spell).join(", ")}] (byte ${value.byteOffset} of the buffer of ${owner})`;
  });
  return described.join("\n");
}

/** The outcome, or `{ error }`. */
function attempt(program, fn, given) {
  const args = copyArrays(given);
  try {
    return { args, results: program.call(fn.name, args) };
  } catch (error) {
    return { error };
  }
}

function testFunction(fn, recipe, { reference, program, width }, tally) {
  for (const input of inputsAround(width, recipe.seed)) {
    const args = makeArguments(fn, input);
    const expected = attempt(reference, fn, args);
    tally.runs++;
    if (expected.error && !(expected.error instanceof BrokenPromiseTrap)) throw expected.error;
    if (expected.error) {
      tally.traps++;
      continue;
    }
    const actual = attempt(program, fn, args);
    const { error } = actual;
    if (error?.message.includes(QEMU_FAULT)) throw error;
    const problem = error ? error[error instanceof Trap ? "message" : "stack"] : compareRuns(fn, expected, actual);
    if (problem) return `${problem}\nwith ${input.trips} trips:\n${describeArguments(fn, args)}`;
  }
  return undefined;
}

/** Gives `{ recipe, problem }` for each loop that goes wrong. Throws if the module cannot be compiled. */
async function testTogether(recipes, settings, tally) {
  const functions = recipes.map(writeFunction);
  const original = parseMlir({ name: "random.mlir", text: functions.map((fn) => fn.text).join("\n") });
  const module = cloneOp(original);
  module.attributes.set(VSCALE, integerAttr(settings.vscale));
  const { firstCacheBytes } = settings;
  const cpu = { ...targets[settings.target].cpu, ...(firstCacheBytes && { firstCacheBytes }) };
  const options = {
    ...settings,
    target: { ...targets[settings.target], cpu },
    verifyEach: settings.verifyEach ?? true,
  };
  const { remarks } = runPasses(module, defaultPipeline, options);
  // The interpreter would call JavaScript for `exp` and its kin. With our polynomials, every bit must agree.
  for (const interpreted of [original, ...(settings.backend === "interp" ? [module] : [])])
    runPasses(interpreted, [expandMath], options);
  const program = await load(module, settings, options);
  const reference = new Interpreter(original, { maxSteps: MAX_STEPS });
  try {
    const outcomes = recipes.map((recipe, position) => {
      const fn = functions[position];
      const verdicts = remarks.loops.filter((verdict) => verdict.function === fn.name && verdict.vectorized);
      const widths = verdicts.map(({ vf, uf, isScalable }) => vf * uf * (isScalable ? settings.vscale : 1));
      const problem = testFunction(fn, recipe, { reference, program, width: Math.max(4, ...widths) }, tally);
      const own = remarks.all.filter(({ loop }) => remarks.loops[loop]?.function === fn.name);
      return { recipe, verdicts, problem, applied: own.map(({ code }) => code) };
    });
    for (const outcome of outcomes) tally.count(outcome);
    return outcomes.filter(({ problem }) => problem);
  } finally {
    program.dispose();
  }
}

/** Compiles the loops as one module, which is much quicker, and as two halves if that fails. */
export async function testLoops(recipes, settings, tally = new Tally()) {
  try {
    return await testTogether(recipes, settings, tally);
  } catch (error) {
    if (recipes.length === 1 && error.message.includes(QEMU_FAULT)) {
      tally.unjudged++;
      return [];
    }
    if (recipes.length === 1)
      return [
        { recipe: recipes[0], problem: error.cause?.stack ? `${error.message}\n${error.cause.stack}` : error.stack },
      ];
    const half = recipes.length >> 1;
    const first = await testLoops(recipes.slice(0, half), settings, tally);
    return [...first, ...(await testLoops(recipes.slice(half), settings, tally))];
  }
}

/** The simplest recipe that still fails, as a report that holds the program. */
export async function reportFailure(failure, settings) {
  for (const simpler of simplerRecipes(failure.recipe)) {
    const [smaller] = await testLoops([simpler], settings);
    if (smaller) return reportFailure(smaller, settings);
  }
  const { recipe, problem } = failure;
  const heading = `seed ${recipe.seed} (${recipe.parts.map((part) => part.name).join(", ")}), ${JSON.stringify(settings)}`;
  const comments = `${heading}\n${problem}`.split("\n").map((line) => `// ${line}`);
  return `${writeFunction(recipe).text}\n${comments.join("\n")}\n`;
}
