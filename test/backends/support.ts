import { compileInterpreter } from "../../src/backends/interpreter/index.js";
import { compileNative } from "../../src/backends/native/index.js";
import { compileWasm } from "../../src/backends/wasm/index.js";
import { lowerForBackend } from "../../src/passes/backend-pipeline.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { targets } from "../../src/targets/index.js";
import { testWith } from "../support/tools.js";

const backends = { interp: compileInterpreter, wasm: compileWasm, native: compileNative };

/** `source` is MLIR text or a module. The program's `output` is what it has printed so far. */
export async function compile(backend, source, { target = targets.wasm, ...options } = {}) {
  const module = typeof source === "string" ? parseMlir({ name: "test.mlir", text: source }) : source;
  lowerForBackend(module, backend, { target });
  const output = [];
  const program = await backends[backend](module, { write: (text) => output.push(text), ...options });
  return Object.assign(program, { output });
}

/** Runs `body` once for each compiled backend. */
export function testCompiled(name, body) {
  testWith([], `wasm: ${name}`, () => body("wasm"));
  testWith(["clang"], `native: ${name}`, () => body("native"));
}

/** Gives whole numbers below `limit`, the same ones on every run. */
export function seededRandom(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}
