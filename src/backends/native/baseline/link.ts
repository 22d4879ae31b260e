/**
 * Makes a program of assembly, to be called and timed like Lanebook's own.
 *
 * The entry point is compiled apart, and only for the function that is called. Beside the user's code it would be
 * one more caller, which changes what a compiler inlines and specializes, and so its speed by a factor of two or more.
 */

import type { Compiler } from "../../../host/host.js";
import { host } from "../../../host/index.js";
import { cloneOp } from "../../../ir/clone.js";
import { fail, required } from "../../../ir/diagnostics.js";
import type { Location, Position } from "../../../ir/location.js";
import type { AttributeName } from "../../../ir/names.js";
import { Operation, Region } from "../../../ir/operation.js";
import { createModule, symbolName } from "../../../ir/symbols.js";
import { type EntryPoint, withEntryPoints } from "../../../runtime/entry-points.js";
import { programOn } from "../../../runtime/machine.js";
import type { Program, RunOptions } from "../../../runtime/program.js";
import { compileWith, linking, printForClang, SHARED_FLAGS } from "../compiler.js";
import { loadMachine, loadRuntime } from "../loader.js";
import { shimSource } from "./shim-source.js";
import { ALIAS_PREFIX } from "./units.js";

export interface AssemblyFile {
  readonly text: string;
  /** Where a place of its line table is in the user's text. */
  locate(position: Position): Location | undefined;
}

/** All the code that a call needs. */
export interface Assembly {
  /** The function to call, with the signature that it has in LLVM IR. */
  readonly fn: Operation;
  readonly files: readonly AssemblyFile[];
  /** The compiler that wrote it, which also assembles it. */
  readonly compiler: Compiler;
  /** Those that decided the code. */
  readonly flags: readonly string[];
  /** The ops at which it can stop through the runtime. */
  readonly sites?: readonly Operation[];
  /** Local symbols that are seen outside under `ALIAS_PREFIX` and their name. */
  readonly aliased?: readonly string[];
  /** What the link needs besides the C library. */
  readonly libraries: readonly string[];
}

const DECLARING_ATTRIBUTES: readonly AttributeName[] = [
  "sym_name",
  "function_type",
  "global_type",
  "CConv",
  "arg_attrs",
  "res_attrs",
  "thread_local_",
];

/** Leaves a declaration in the place of a function or global of LLVM IR, or of a lowered one. */
export function replaceByDeclaration(symbol: Operation): void {
  const kept = DECLARING_ATTRIBUTES.map((name) => [name, symbol.attributes.get(name)]);
  const parts = { attributes: Object.fromEntries(kept), regions: [new Region()] };
  symbol.block.insert(new Operation(symbol.name, symbol.location, parts), symbol);
  symbol.erase();
}

function entryModule(fn: Operation): { module: Operation; entryPoints: Map<string, EntryPoint> } {
  const alone = createModule(fn.location);
  alone.body.insert(cloneOp(fn));
  const entered = withEntryPoints(alone, { loops: false });
  replaceByDeclaration(required(entered.module.body.first, "function"));
  return entered;
}

/** Only the entry points are seen from outside, and what they do not reach is dropped. */
async function linkerFlags(folder: string, entries: readonly string[], aliased: readonly string[]): Promise<string[]> {
  if (host.isMacOS) {
    const aliases = aliased.flatMap((name) => ["-alias", `_${ALIAS_PREFIX}${name}`, `_${name}`]);
    return ["-dead_strip", ...entries.flatMap((name) => ["-exported_symbol", `_${name}`]), ...aliases];
  }
  const script = host.files.join(folder, "exports");
  await host.files.write(script, `{ global: ${entries.map((name) => `"${name}"; `).join("")}local: *; };\n`);
  const aliases = aliased.map((name) => `--defsym=${name}=${ALIAS_PREFIX}${name}`);
  return ["--gc-sections", `--version-script=${script}`, ...aliases];
}

export async function loadAssembly(assembly: Assembly, options: RunOptions = {}): Promise<Program> {
  const { fn, files, compiler, aliased = [], libraries } = assembly;
  const { location } = fn;
  const sites = [...(assembly.sites ?? []), fn];
  const { module, entryPoints } = entryModule(fn);
  const entries = Array.from(entryPoints.values(), ({ name }) => name);
  if (entries.length === 0) fail(location, `@${symbolName(fn)} cannot be called from outside`);

  return host.files.inTemporaryFolder(async (folder) => {
    const objects: string[] = [];
    const compile = (flags: readonly string[], text: string, by?: Compiler): Promise<string> => {
      const object = host.files.join(folder, `${objects.length}.o`);
      objects.push(object);
      return compileWith(folder, ["-c", "-w", ...flags, "-", "-o", object], text, location, { compiler: by });
    };
    await Promise.all([
      ...files.map(({ text }) => compile(["-x", "assembler"], text, compiler)),
      // The user's function may have the name of one in the C library, and must be called all the same.
      compile(["-O2", ...SHARED_FLAGS, "-fno-builtin", "-x", "ir"], printForClang(module, { forNative: true })),
      compile(["-O0", "-ffunction-sections", "-x", "c"], shimSource(sites.length - 1)),
    ]);
    const path = host.files.join(folder, "baseline.so");
    const forLinker = (await linkerFlags(folder, entries, aliased)).flatMap((flag) => ["-Xlinker", flag]);
    await compileWith(folder, [...objects, "-o", path, ...linking, ...libraries, ...forLinker], "", location);
    const machine = loadMachine(await loadRuntime(location), path, { source: module, sites }, options);
    return programOn(module, entryPoints, machine);
  });
}
