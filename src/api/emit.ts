/** From a module to text, a binary or a running program. They lower the module in place. */

import { isLaneOp } from "../dialects/lanes/ops.js";
import { isExternallyVisible } from "../dialects/llvm/functions.js";
import { nameMachine, requireFeatures } from "../dialects/llvm/processor.js";
import type { Operation } from "../ir/operation.js";
import { lowerForBackend } from "../passes/backend-pipeline.js";
import { runPasses } from "../passes/driver.js";
import { expandLanes } from "../passes/lower/expand.js";
import { useScalableIntrinsics } from "../passes/lower/scalable-intrinsics.js";
import { checkNativeGlobals } from "../passes/lower/sizes.js";
import type { LoopVerdict } from "../passes/remarks.js";
import { linkLibc } from "../runtime/libc/index.js";
import type { Backend, BackendName, Program, RunOptions } from "../runtime/program.js";
import { findFunction } from "../runtime/signature.js";
import { targets } from "../targets/index.js";
import type { Target } from "../targets/target.js";
import { printPlan } from "../vectorizer/text/print.js";
import { type Format, targetOf } from "./choices.js";
import { requireTranslatable } from "./machines.js";
import { passOptions } from "./optimize.js";

const backends: Record<BackendName, () => Promise<Backend>> = {
  interp: async () => (await import("../backends/interpreter/index.js")).compileInterpreter,
  wasm: async () => (await import("../backends/wasm/index.js")).compileWasm,
  native: async () => (await import("../backends/native/index.js")).compileNative,
};

/** With `entries`, what those functions do not need is dropped. `emulated` is another machine than this. */
export function lower(
  module: Operation,
  backend: BackendName | "llvm",
  entries?: readonly string[],
  emulated?: Target,
): Operation {
  const { target } = passOptions({ target: backend === "llvm" ? "native" : targetOf(backend) }, module);
  // In this process, scalable code runs at the vscale that was chosen, whatever this machine's is.
  lowerForBackend(module, backend, { target: emulated ?? { ...target, scalable: undefined }, entries });
  return module;
}

/** For a real linker, which leaves constructors to the loader and binds names to the C library. */
export async function lowerForLinker(
  module: Operation,
  destination: "native" | "llvm",
  machine?: Target,
): Promise<Operation> {
  const target = machine ?? passOptions({ target: "native" }, module).target;
  lowerForBackend(module, destination, { target, forLinker: true });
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

export interface TextOptions {
  /** The one that the module was optimized for. */
  readonly target?: Target;
  /** The one that the text is for, where that was asked for. The default is this machine. */
  readonly machine?: Target;
  /** The version that will read LLVM IR. */
  readonly llvm?: number;
}

export async function emitText(
  module: Operation,
  format: Format,
  { machine, target = machine, llvm }: TextOptions = {},
): Promise<string> {
  switch (format) {
    case "mlir":
      // MLIR has no such dialect.
      if (module.nested().some(isLaneOp))
        runPasses(module, [useScalableIntrinsics, expandLanes], { target: target ?? targets.wasm });
      return (await import("../syntax/mlir/index.js")).printMlir(module);
    case "llvm":
      requireTranslatable(module, machine);
      if (machine) nameMachine(module, machine);
      // The functions of an input's own machine have their features already, and must get no more.
      if (target && (!machine || machine.march)) requireFeatures(module, target);
      return (await import("../syntax/llvm/index.js")).printLlvm(await lowerForLinker(module, "llvm", machine), {
        llvm,
      });
    case "wat":
      return (await import("../backends/wasm/index.js")).emitWat(await lowerForWasmFile(module));
    case "asm":
      return new TextDecoder().decode(await emitBinary(module, "asm", machine));
  }
}

/** The final plan of each loop that has one. */
export function emitPlans(loops: readonly LoopVerdict[]): string {
  return loops.flatMap(({ plan }) => (plan ? [printPlan(plan.plan)] : [])).join("\n");
}

export async function emitBinary(
  module: Operation,
  kind: "wasm" | "so" | "o" | "asm",
  machine?: Target,
): Promise<Uint8Array> {
  if (kind === "wasm") return (await import("../backends/wasm/index.js")).assembleWasm(await lowerForWasmFile(module));
  requireTranslatable(module, machine);
  await lowerForLinker(module, "native", machine);
  if (kind === "so") checkNativeGlobals(module);
  return (await import("../backends/native/index.js")).buildNative(module, kind, machine);
}

/** With `emulated`, native code is for that machine, and runs under qemu. */
export async function load(
  module: Operation,
  backend: BackendName,
  options: RunOptions = {},
  emulated?: Target,
): Promise<Program> {
  requireTranslatable(module, emulated);
  await linkLibc(module, backend);
  lower(module, backend, options.entries, emulated);
  if (emulated) return (await import("../backends/native/emulated.js")).compileEmulated(module, emulated, options);
  return (await backends[backend]())(module, options);
}
