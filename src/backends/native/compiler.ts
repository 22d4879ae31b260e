/** Runs clang on a module. */

import { isDefinition } from "../../dialects/llvm/linking.js";
import type { Compiler } from "../../host/host.js";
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

/** So that the linker can drop the functions that a call does not need, with their undefined symbols. */
export const SECTION_FLAGS = ["-ffunction-sections", "-fdata-sections"];

const FLAGS_OF_FAMILY = {
  clang: ["-fno-crash-diagnostics", "-fno-caret-diagnostics", "-Wno-override-module"],
  // In a shared library gcc would inline no exported function, which it does in a program, and clang always.
  gcc: ["-fno-diagnostics-show-caret", "-fno-semantic-interposition"],
};

/** Runs clang, or another compiler, with its temporary files in `folder`. Gives what it wrote to standard error. */
export async function compileWith(
  folder: string,
  flags: readonly string[],
  input: string,
  location: Location,
  { directory, compiler }: { directory?: string; compiler?: Compiler } = {},
): Promise<string> {
  const args = ["-fPIC", ...FLAGS_OF_FAMILY[compiler?.family ?? "clang"], ...flags];
  const { succeeded, stderr } = await (compiler ?? host.clang(PURPOSE, location)).run(args, input, {
    folder,
    directory,
  });
  const quoted = stderr.trim().split("\n").slice(0, QUOTED_LINES).join("\n");
  const problem = `${compiler?.name ?? "clang"} could not compile this for this machine:\n${quoted}`;
  return succeeded ? stderr : fail(location, problem);
}

/** Changes the module. Gives LLVM IR for this machine, as the clang in use reads it. */
export function printForClang(module: Operation, { forNative = false, keepsLines = false } = {}): string {
  const { llvm } = host.clang(PURPOSE, module.location);
  checkWideIntegers(module, llvm);
  wrapShortOffsets(module);
  retarget(module);
  return printLlvm(module, { forNative, keepsLines, llvm });
}

export interface Instrumentation {
  /** Changes the LLVM IR that clang gets. */
  rewrite(text: string): string;
  /** The C that is linked with it. */
  readonly runtime: string;
}

interface ModuleOptions {
  readonly extraFlags?: readonly string[];
  readonly keepsLines?: boolean;
  readonly instrumentation?: Instrumentation;
}

/** Gives the path of an object file in `folder`. */
export async function compileObject(cSource: string, folder: string, location: Location): Promise<string> {
  const path = host.files.join(folder, "runtime.o");
  await compileWith(folder, ["-O1", "-c", "-x", "c", "-", "-o", path], cSource, location);
  return path;
}

/** Changes the module. The output is a file in `folder`, and `flags` are those that decided its code. */
export async function compileModule(
  module: Operation,
  kind: OutputKind,
  folder: string,
  { extraFlags = [], keepsLines, instrumentation }: ModuleOptions = {},
): Promise<{ path: string; flags: string[] }> {
  dropFreedoms(module);
  tuneLoops(module);
  const printed = printForClang(module, { forNative: true, keepsLines });
  const text = instrumentation?.rewrite(printed) ?? printed;
  const objects = instrumentation
    ? [await compileObject(instrumentation.runtime, folder, module.location), "-pthread"]
    : [];
  const { llvm } = host.clang(PURPOSE, module.location);
  const level = hasLongChain(module) ? ["-O0"] : [];
  const flags = [...SHARED_FLAGS, ...passFlags(llvm), ...selectionFlags(module, llvm), ...level, ...extraFlags];
  const path = host.files.join(folder, `module.${kind}`);
  await compileWith(
    folder,
    [
      ...flags,
      ...objects,
      "-x",
      "ir",
      "-",
      "-o",
      path,
      ...outputFlags[kind],
      ...(kind === "so" ? librariesOf(module) : []),
    ],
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
