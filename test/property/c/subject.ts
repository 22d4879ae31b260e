/** Takes a C program through Lanebook, as `lanebook run` does. */

import { runInNewContext } from "node:vm";
import { addCounters, readCounters } from "../../../kernel/measure/counters.js";
import { load } from "../../../src/api/emit.js";
import { passOptions } from "../../../src/api/optimize.js";
import { read } from "../../../src/api/read.js";
import { Random } from "../../../src/check/random.js";
import { loopVersion } from "../../../src/dialects/loop-attributes.js";
import { cloneOp } from "../../../src/ir/clone.js";
import { DiagnosticError } from "../../../src/ir/diagnostics.js";
import { runPasses } from "../../../src/passes/driver.js";
import { defaultPipeline } from "../../../src/passes/pipeline.js";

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

/** Most programs get their backend's cost model, and the rest another, since any plan must run anywhere. A tiny cache makes many tiles. */
export function randomSettings(seed, backend = BACKENDS[seed % BACKENDS.length]) {
  const random = new Random(seed);
  const own = backend === "native" ? "native" : "wasm";
  const target = random.chance(0.7) ? own : random.pick(["wasm", "native", "avx512", "neon"]);
  const forced = random.chance(0.5) ? { vf: random.pick([2, 4, 4, 8, 16]), uf: random.pick([1, 1, 2, 3]) } : {};
  const aliasChecks = random.chance(0.1) ? "overlap" : undefined;
  return { backend, target, ...forced, aliasChecks, firstCacheBytes: random.pick([undefined, 256, 1024, 2048]) };
}

export function commandFor({ backend, target, vf, uf, aliasChecks, firstCacheBytes }) {
  const flags = Object.entries({ backend, target, vf, uf, "alias-checks": aliasChecks }).filter(([, value]) => value);
  const cache = firstCacheBytes ? ` (but for a first cache of ${firstCacheBytes} bytes)` : "";
  return `lanebook run FILE.c ${flags.map(([name, value]) => `--${name} ${value}`).join(" ")}${cache}`;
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
export async function runSubject(text, calls, { backend, firstCacheBytes, ...tuning }) {
  const { module } = await read({ name: "random.c", text }, "c");
  const options = passOptions(tuning, module);
  const cpu = { ...options.target.cpu, ...(firstCacheBytes && { firstCacheBytes }) };
  const { remarks } = runPasses(module, defaultPipeline, { ...options, target: { ...options.target, cpu } });
  const native = backend === "native" && (await runEntries(cloneOp(module), backend, calls));
  const { outputs, counts } = await runEntries(
    module,
    native ? "wasm" : backend,
    calls,
    countVectorLoops(module, remarks),
  );
  return { loops: remarks.loops, remarks: remarks.all, outputs: native ? native.outputs : outputs, counts };
}
