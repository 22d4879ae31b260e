/** From a module to text, a binary or a running program. They lower the module in place. */

import { isLaneOp } from "../dialects/lanes/ops.js";
import { isExternallyVisible } from "../dialects/llvm/functions.js";
import { requireFeatures } from "../dialects/llvm/processor.js";
import type { Operation } from "../ir/operation.js";
import { lowerForBackend } from "../passes/backend-pipeline.js";
import { runPasses } from "../passes/driver.js";
import { expandLanes } from "../passes/lower/expand.js";
import { checkNativeGlobals } from "../passes/lower/sizes.js";
import type { LoopVerdict } from "../passes/remarks.js";
import { linkLibc } from "../runtime/libc/index.js";
import type { Backend, BackendName, Program, RunOptions } from "../runtime/program.js";
import { findFunction } from "../runtime/signature.js";
import type { Target } from "../targets/target.js";
import { printPlan } from "../vectorizer/text/print.js";
import { type Format, targetOf } from "./choices.js";
import { passOptions } from "./optimize.js";

const backends: Record<BackendName, () => Promise<Backend>> = {
  interp: async () => (await import("../backends/interpreter/index.js")).compileInterpreter,
  wasm: async () => (await import("../backends/wasm/index.js")).compileWasm,
  native: async () => (await import("../backends/native/index.js")).compileNative,
};

/** With `entries`, what those functions do not need is dropped. */
export function lower(module: Operation, backend: BackendName | "llvm", entries?: readonly string[]): Operation {
  const target = backend === "llvm" ? "native" : targetOf(backend);
  lowerForBackend(module, backend, { ...passOptions({ target }, module), entries });
  return module;
}

/** For a real linker, which leaves constructors to the loader and binds names to the C library. */
export async function lowerForLinker(module: Operation, destination: "native" | "llvm"): Promise<Operation> {
  lowerForBackend(module, destination, { ...passOptions({ target: "native" }, module), forLinker: true });
  (await import("../backends/native/own-names.js")).protectOwnNames(module);
  return module;
}

/** A wasm module imports the C library, but for what no host could supply. */
async function lowerForWasmFile(module: Operation): Promise<Operation> {
  await linkLibc(module, "wasm file");
  return lower(module, "wasm");
}

/** Keeps a private function from being inlined away, so that it can be called and shown. */
export function expose(module: Operation, name: string): void {
  const fn = findFunction(module, name);
  if (isExternallyVisible(fn)) return;
  fn.attributes.delete("sym_visibility");
  fn.attributes.delete("linkage");
}

/** `target` is the one that the module was optimized for, and `llvm` the version that will read LLVM IR. */
export async function emitText(module: Operation, format: Format, target?: Target, llvm?: number): Promise<string> {
  switch (format) {
    case "mlir":
      // MLIR has no such dialect.
      if (module.nested().some(isLaneOp)) runPasses(module, [expandLanes], passOptions({}));
      return (await import("../syntax/mlir/index.js")).printMlir(module);
    case "llvm":
      if (target) requireFeatures(module, target);
      return (await import("../syntax/llvm/index.js")).printLlvm(await lowerForLinker(module, "llvm"), { llvm });
    case "wat":
      return (await import("../backends/wasm/index.js")).emitWat(await lowerForWasmFile(module));
    case "asm":
      return new TextDecoder().decode(await emitBinary(module, "asm"));
  }
}

/** The final plan of each loop that has one. */
export function emitPlans(loops: readonly LoopVerdict[]): string {
  return loops.flatMap(({ plan }) => (plan ? [printPlan(plan.plan)] : [])).join("\n");
}

export async function emitBinary(module: Operation, kind: "wasm" | "so" | "o" | "asm"): Promise<Uint8Array> {
  if (kind === "wasm") return (await import("../backends/wasm/index.js")).assembleWasm(await lowerForWasmFile(module));
  await lowerForLinker(module, "native");
  if (kind === "so") checkNativeGlobals(module);
  return (await import("../backends/native/index.js")).buildNative(module, kind);
}

export async function load(module: Operation, backend: BackendName, options: RunOptions = {}): Promise<Program> {
  const compile = await backends[backend]();
  await linkLibc(module, backend);
  return compile(lower(module, backend, options.entries), options);
}
