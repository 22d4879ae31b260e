/** Takes a C program through Lanebook, as `lanebook run` does. */
import { runInNewContext } from "node:vm";
import { addCounters, readCounters } from "../../../kernel/measure/counters.js";
import { load } from "../../../src/api/emit.js";
import { optimizeInPlace } from "../../../src/api/optimize.js";
import { read } from "../../../src/api/read.js";
import { Random } from "../../../src/check/random.js";
import { loopVersion } from "../../../src/dialects/loop-attributes.js";
import { cloneOp } from "../../../src/ir/clone.js";
import { DiagnosticError } from "../../../src/ir/diagnostics.js";

const CALL_MILLISECONDS = 120_000;
const BACKENDS = [
  "wasm",
  "native",
  "wasm",
  "native",
  "wasm",
  "interp",
  "wasm",
  "native",
  "wasm",
  "wasm",
  "native",
  "wasm",
];

/** Most programs get their backend's cost model, and the rest another, since any plan must run anywhere. */
export function randomSettings(seed, backend = BACKENDS[seed % BACKENDS.length]) {
  const random = new Random(seed);
  const own = backend === "native" ? "native" : "wasm";
  const target = random.chance(0.7) ? own : random.pick(["wasm", "native", "avx512", "neon"]);
  const forced = random.chance(0.5) ? { vf: random.pick([2, 4, 4, 8, 16]), uf: random.pick([1, 1, 2, 3]) } : {};
  return { backend, target, ...forced, ...(random.chance(0.1) ? { aliasChecks: "overlap" } : {}) };
}

export function commandFor({ backend, target, vf, uf, aliasChecks }) {
  const flags = Object.entries({ backend, target, vf, uf, "alias-checks": aliasChecks }).filter(([, value]) => value);
  return `lanebook run FILE.c ${flags.map(([name, value]) => `--${name} ${value}`).join(" ")}`;
}

export const describeError = (error) =>
  error instanceof DiagnosticError ? error.message : (error.cause ?? error).stack;

/** What each entry prints, or its error. The time limit cannot stop native code. */
async function runEntries(module, backend, calls, counters = []) {
  let output = "";
  const write = (text) => {
    output += text;
  };
  const entries = [...calls.map(({ name }) => name), ...counters.map(({ getter }) => getter)];
  const program = await load(module, backend, { entries, write });
  try {
    const outputs = calls.map(({ name, args = [] }) => {
      output = "";
      try {
        runInNewContext("call()", { call: () => program.call(name, args) }, { timeout: CALL_MILLISECONDS });
        return output;
      } catch (error) {
        return describeError(error);
      }
    });
    return { outputs, counts: readCounters(program, counters) };
  } finally {
    program.dispose();
  }
}

function countVectorLoops(module, remarks) {
  const verdictOf = (loop) => (loopVersion(loop) === "vector" ? remarks.verdictOf(loop) : undefined);
  return addCounters(module, { verdictOf });
}

/**
 * Gives the verdicts, what each of `calls` prints, and the trips of each vector loop. A counter would hold back LLVM's
 * passes and hide their faults, so the trips of native code are counted in a second run, on wasm.
 */
export async function runSubject(text, calls, { backend, ...tuning }) {
  const { module } = await read({ name: "random.c", text }, "c");
  const { remarks } = optimizeInPlace(module, tuning);
  const native = backend === "native" && (await runEntries(cloneOp(module), backend, calls));
  const { outputs, counts } = await runEntries(
    module,
    native ? "wasm" : backend,
    calls,
    countVectorLoops(module, remarks),
  );
  return { loops: remarks.loops, outputs: native ? native.outputs : outputs, counts };
}
