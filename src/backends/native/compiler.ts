/** Runs clang on a module. */

import { isDefinition } from "../../dialects/llvm/linking.js";
import { forgetMachine } from "../../dialects/llvm/processor.js";
import type { Compiler } from "../../host/host.js";
import { host } from "../../host/index.js";
import { fail } from "../../ir/diagnostics.js";
import { type Location, unknownLocation } from "../../ir/location.js";
import type { Operation } from "../../ir/operation.js";
import { printLlvm } from "../../syntax/llvm/index.js";
import { foreignTripleIn, machineFlags, sysrootPackages } from "../../targets/clang-processors.js";
import { architectureOf, isForeign } from "../../targets/index.js";
import type { Target } from "../../targets/target.js";
import { passFlags, selectionFlags } from "./llvm-passes.js";
import { hasLongChain } from "./long-chains.js";
import { checkWideIntegers, isX86, wrapShortOffsets } from "./portability.js";
import { dropFreedoms, tuneLoops } from "./prepare.js";

export type OutputKind = "so" | "o" | "asm";

const PURPOSE = "The native backend";
const QUOTED_LINES = 12;

/** A library's calls of its own functions must not reach others of the same name in the process. */
const LINKING_FOR_LINUX = ["-shared", "-Wl,-Bsymbolic", "-lm"];
export const linking = host.isMacOS ? ["-shared", "-undefined", "dynamic_lookup", "-lm"] : LINKING_FOR_LINUX;
const forHost = [isX86() ? "-march=native" : "-mcpu=native"];
const ON_ANY_MACHINE = ["-ffp-contract=off", "-falign-loops=64"];
/** Before it, the intrinsics for scalable vectors had other names, and some were missing. */
const FIRST_FOR_SCALABLE = 22;
/** What our code is compiled with, and so must any code be that it is timed against. */
export const SHARED_FLAGS = [...forHost, ...ON_ANY_MACHINE];

function outputFlags(kind: OutputKind, machine: Target | undefined): readonly string[] {
  if (kind !== "so") return [kind === "o" ? "-c" : "-S"];
  // The system's linker knows only its own architecture.
  return machine && isForeign(machine.triple) ? [...LINKING_FOR_LINUX, "-fuse-ld=lld"] : linking;
}

/** What the module needs besides the C library. */
export function librariesOf(module: Operation): string[] {
  const isFromCxx = (op: Operation): boolean =>
    !isDefinition(op) && /^(?:_Z|__cxa_|__gxx_)/.test(op.text("sym_name") ?? "");
  return module.body.ops().some(isFromCxx) ? ["--driver-mode=g++"] : [];
}

/** So that the linker can drop the functions that a call does not need, with their undefined symbols. */
export const SECTION_FLAGS = ["-ffunction-sections", "-fdata-sections"];
export const KEEP_LOOPS_FLAGS = ["-mllvm", "-disable-loop-idiom-all"];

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
  if (succeeded) return stderr;
  const triple = foreignTripleIn(flags);
  const packages =
    triple &&
    /cannot open|unable to find|invalid linker/.test(stderr) &&
    sysrootPackages(triple, flags.includes("--driver-mode=g++"));
  const advice = packages ? `\nLinking for that machine needs lld and its C library: apt install lld ${packages}` : "";
  return fail(
    location,
    `${compiler?.name ?? "clang"} could not compile this for ${triple ?? "this machine"}:\n${quoted}${advice}`,
  );
}

/** Changes the module. Gives LLVM IR for this machine, as the clang in use reads it. */
export function printForClang(module: Operation, { forNative = false, keepsLines = false } = {}): string {
  const { llvm } = host.clang(PURPOSE, module.location);
  checkWideIntegers(module, llvm);
  wrapShortOffsets(module);
  forgetMachine(module);
  return printLlvm(module, { forNative, keepsLines, llvm });
}

export interface Instrumentation {
  /** Changes the LLVM IR that clang gets. */
  rewrite(text: string): string;
  /** The C that is linked with it. */
  readonly runtime: string;
}

interface ModuleOptions {
  /** The default is this one. */
  readonly machine?: Target;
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
  { machine, extraFlags = [], keepsLines, instrumentation }: ModuleOptions = {},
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
  if (llvm < FIRST_FOR_SCALABLE && text.includes("<vscale x "))
    fail(module.location, `scalable vectors need clang ${FIRST_FOR_SCALABLE} or later, and this is ${llvm}`);
  const shared = machine ? [...machineFlags(machine), ...ON_ANY_MACHINE] : SHARED_FLAGS;
  const isForX86 = machine ? architectureOf(machine.triple) === "x86_64" : isX86();
  const selection = isForX86 ? selectionFlags(module, llvm) : [];
  const flags = [...shared, ...passFlags(llvm), ...selection, ...level, ...extraFlags];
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
      ...outputFlags(kind, machine),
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
  await compileWith(folder, [...SHARED_FLAGS, "-O1", "-x", "c", "-", "-o", path, ...linking], cSource, location);
  return path;
}

/** The first line of `clang --version`. */
export async function clangVersion(): Promise<string> {
  const { stdout } = await host.clang(PURPOSE, unknownLocation).run(["--version"], "");
  return stdout.split("\n")[0];
}
