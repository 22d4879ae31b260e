/**
 * The native backend: a module of core ops as LLVM IR, compiled for this machine by the user's clang. It leaves the
 * module as it is.
 */

import { host } from "../../host/index.js";
import { cloneOp } from "../../ir/clone.js";
import type { Operation } from "../../ir/operation.js";
import { withEntryPoints } from "../../runtime/entry-points.js";
import { programOn } from "../../runtime/machine.js";
import type { Program, RunOptions } from "../../runtime/program.js";
import type { Target } from "../../targets/target.js";
import { compileModule, type Instrumentation, KEEP_LOOPS_FLAGS, type OutputKind } from "./compiler.js";
import { connectToRuntime } from "./hosting.js";
import { loadMachine, loadRuntime } from "./loader.js";
import { checkPortable } from "./portability.js";

export { clangVersion } from "./compiler.js";

export interface NativeOptions extends RunOptions {
  /** Keeps LLVM from turning a loop into a call of `memcpy` or its kin, which the C library runs in vectors. */
  readonly keepsLoops?: boolean;
  readonly instrumentation?: Instrumentation;
}

export interface NativeProgram extends Program {
  /** Those of clang's that decided the code. */
  readonly flags: readonly string[];
}

/** A shared library, an object file or assembly text, with the C ABI, for this machine or for another. */
export async function buildNative(module: Operation, kind: OutputKind, machine?: Target): Promise<Uint8Array> {
  checkPortable(module);
  return host.files.inTemporaryFolder(async (folder) =>
    host.files.read((await compileModule(cloneOp(module), kind, folder, { machine })).path),
  );
}

export async function compileNative(source: Operation, options: NativeOptions = {}): Promise<NativeProgram> {
  checkPortable(source, { isHosted: true });
  const { module, entryPoints } = withEntryPoints(source, { loops: false, entries: options.entries });
  const sites = connectToRuntime(module);
  return host.files.inTemporaryFolder(async (folder) => {
    const extraFlags = options.keepsLoops ? KEEP_LOOPS_FLAGS : [];
    const compiling = compileModule(module, "so", folder, { extraFlags, instrumentation: options.instrumentation });
    const [runtime, { path, flags }] = await Promise.all([loadRuntime(source.location), compiling]);
    return { ...programOn(source, entryPoints, loadMachine(runtime, path, { source, sites }, options)), flags };
  });
}
