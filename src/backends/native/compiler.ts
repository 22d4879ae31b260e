/** Runs clang on a module. */

import { isDefinition } from "../../dialects/llvm/linking.js";
import { host } from "../../host/index.js";
import { fail } from "../../ir/diagnostics.js";
import { type Location, unknownLocation } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { printLlvm } from "../../syntax/llvm/index.js";
import { passFlags, selectionFlags } from "./llvm-passes.js";
import { hasLongChain } from "./long-chains.js";
import { checkWideIntegers, isX86, wrapShortOffsets } from "./portability.js";
import { dropFreedoms, retarget, tuneLoops } from "./prepare.js";

export type OutputKind = "so" | "o" | "asm";

const PURPOSE = "The native backend";
const QUOTED_LINES = 12;

/** A library's calls of its own functions must not reach others of the same name in the process. */
export const linking = ["-shared", ...(host.isMacOS ? ["-undefined", "dynamic_lookup"] : ["-Wl,-Bsymbolic"]), "-lm"];
const outputFlags: Record<OutputKind, readonly string[]> = { so: linking, o: ["-c"], asm: ["-S"] };
const forHost = [isX86() ? "-march=native" : "-mcpu=native", "-ffp-contract=off"];
/** What our code is compiled with, and so must any code be that it is timed against. */
export const SHARED_FLAGS = [...forHost, "-falign-loops=64"];

/** What the module needs besides the C library. */
export function librariesOf(module: Operation): string[] {
  const isFromCxx = (op: Operation): boolean =>
    !isDefinition(op) && /^(?:_Z|__cxa_|__gxx_)/.test(op.text("sym_name") ?? "");
  return module.body.ops().some(isFromCxx) ? ["--driver-mode=g++"] : [];
}

/** Runs clang with its temporary files in `folder`, and gives what it wrote to standard error. */
export async function compileWith(
  folder: string,
  flags: readonly string[],
  input: string,
  location: Location,
  directory?: string,
): Promise<string> {
  const common = ["-fPIC", "-fno-crash-diagnostics", "-fno-caret-diagnostics", "-Wno-override-module"];
  const { succeeded, stderr } = await host
    .clang(PURPOSE, location)
    .run([...common, ...flags], input, { folder, directory });
  const quoted = stderr.trim().split("\n").slice(0, QUOTED_LINES).join("\n");
  return succeeded ? stderr : fail(location, `clang could not compile this for this machine:\n${quoted}`);
}

/** Changes the module. Gives LLVM IR for this machine, as the clang in use reads it. */
export function printForClang(module: Operation, { forNative = false } = {}): string {
  const { llvm } = host.clang(PURPOSE, module.location);
  checkWideIntegers(module, llvm);
  wrapShortOffsets(module);
  retarget(module);
  return printLlvm(module, { forNative, llvm });
}

/** Changes the module. The output is a file in `folder`, and `flags` are those that decided its code. */
export async function compileModule(
  module: Operation,
  kind: OutputKind,
  folder: string,
  extraFlags: readonly string[] = [],
): Promise<{ path: string; flags: string[] }> {
  dropFreedoms(module);
  tuneLoops(module);
  const text = printForClang(module, { forNative: true });
  const { llvm } = host.clang(PURPOSE, module.location);
  const level = hasLongChain(module) ? ["-O0"] : [];
  const flags = [...SHARED_FLAGS, ...passFlags(llvm), ...selectionFlags(module, llvm), ...level, ...extraFlags];
  const path = host.files.join(folder, `module.${kind}`);
  await compileWith(
    folder,
    [...flags, "-x", "ir", "-", "-o", path, ...outputFlags[kind], ...(kind === "so" ? librariesOf(module) : [])],
    text,
    module.location,
  );
  return { path, flags };
}

/** Gives the path of a shared library in `folder`. */
export async function compileLibrary(cSource: string, folder: string, location: Location): Promise<string> {
  const path = host.files.join(folder, "runtime.so");
  await compileWith(folder, [...forHost, "-O1", "-x", "c", "-", "-o", path, ...linking], cSource, location);
  return path;
}

/** The first line of `clang --version`. */
export async function clangVersion(): Promise<string> {
  const { stdout } = await host.clang(PURPOSE, unknownLocation).run(["--version"], "");
  return stdout.split("\n")[0];
}
