/**
 * What clang makes of the user's code, as a program that is called and timed like Lanebook's own.
 *
 *   each cell of C or LLVM IR, as written  ──  clang -O3 -c  ─┐
 *   MLIR, lowered to LLVM IR               ──  clang -O3 -c  ─┼─  one shared library
 *   the entry point, and the shim          ──  clang -c      ─┘
 *
 * The entry point is compiled apart, and only for the function that is called. Beside the user's code it would be
 * one more caller, which changes what clang inlines and specializes, and so its speed by a factor of two or more.
 */

import { isExternallyVisible } from "../../../dialects/llvm/functions.js";
import { isDefinition, renameSymbols } from "../../../dialects/llvm/linking.js";
import { host } from "../../../host/index.js";
import { cloneOp } from "../../../ir/clone.js";
import { fail, required } from "../../../ir/diagnostics.js";
import type { Location } from "../../../ir/location.js";
import type { AttributeName } from "../../../ir/names.js";
import { Operation, Region } from "../../../ir/operation.js";
import { createModule, symbolName, symbolTable } from "../../../ir/symbols.js";
import { type EntryPoint, withEntryPoints } from "../../../runtime/entry-points.js";
import { programOn } from "../../../runtime/machine.js";
import type { Program, RunOptions } from "../../../runtime/program.js";
import { readingFlags } from "../../../syntax/c/flags.js";
import { compileWith, linking, printForClang, SHARED_FLAGS } from "../compiler.js";
import { connectToRuntime } from "../hosting.js";
import { loadMachine, loadRuntime } from "../loader.js";
import { protectOwnNames } from "../own-names.js";
import { shimSource } from "./shim-source.js";
import { ALIAS_PREFIX, type ClangInput, clangInputOf, type SourceUnit } from "./units.js";
import { clangVerdict, recordFlags } from "./verdict.js";

export type { SourceUnit };

export interface BaselineSource {
  /** The function to call, with the signature that it has in LLVM IR. */
  readonly fn: Operation;
  /** The names of the functions that the call needs, its own first. */
  readonly functions: readonly string[];
  /** The latest first, since of two weak symbols the linker takes the first. */
  readonly units: readonly SourceUnit[];
  /** What has no text that clang reads, as core ops in CFG form. It is changed. */
  readonly lowered?: Operation;
}

export interface Baseline {
  readonly program: Program;
  readonly verdict: string;
  /** Those that decide the code. */
  readonly flags: readonly string[];
  readonly notes: readonly string[];
}

/** A language's own choice about fusing replaces ours. Of two `-march`, the later counts. */
function flagsFor(ofLanguage: readonly string[]): string[] {
  const shared = SHARED_FLAGS.filter((flag) => ofLanguage.length === 0 || !flag.startsWith("-ffp-contract"));
  return ["-O3", ...shared, ...ofLanguage];
}
/** So that the linker can drop the functions that the call does not need, with their undefined symbols. */
const OBJECT_FLAGS = ["-c", "-w", "-ffunction-sections", "-fdata-sections"];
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

/** Gives the ops at which it can stop. Other units call it, so what it exports keeps its name. */
function connect(lowered: Operation): Operation[] {
  const exported = [...symbolTable(lowered).values()].filter((op) => isDefinition(op) && isExternallyVisible(op));
  const names = exported.map(symbolName);
  const sites = connectToRuntime(lowered);
  const original = new Map(exported.map((op, at) => [symbolName(op), names[at]]));
  renameSymbols(lowered, (name) => original.get(name));
  protectOwnNames(lowered);
  return sites;
}

function inputOfModule(module: Operation): ClangInput {
  return { text: printForClang(module), flags: [], reading: ["-x", "ir", "-"], aliased: [], notes: [] };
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

/** Lanebook reads C without the macros of this machine, such as `__AVX2__`, and a source may choose its code by them. */
async function dependsOnMachineMacros({ source }: SourceUnit, location: Location): Promise<boolean> {
  const clang = host.clang("Compiling C", location);
  const translate = async (more: readonly string[]): Promise<string> => {
    const flags = [...more, ...readingFlags(source, "c", "ir")];
    const { stdout } = await clang.run(flags, source.text, { directory: source.directory });
    // The attributes name the CPU, and the numbers of metadata follow the headers that were read.
    return stdout.replace(/^(?:attributes |!).*\n|[#!]\d+/gm, "");
  };
  const [generic, own] = await Promise.all([translate([]), translate(SHARED_FLAGS)]);
  return generic !== own;
}

async function macroNotes(units: readonly SourceUnit[], location: Location): Promise<string[]> {
  const notes: string[] = [];
  for (const unit of units.filter(({ language }) => language === "c")) {
    if (await dependsOnMachineMacros(unit, location))
      notes.push(
        `With this machine's macros and features, clang reads other code in ${unit.source.name} than Lanebook did.`,
      );
  }
  return notes;
}

export async function compileBaseline(source: BaselineSource, options: RunOptions = {}): Promise<Baseline> {
  const { fn, functions, units, lowered } = source;
  const { location } = fn;
  const sites = [...(lowered ? connect(lowered) : []), fn];
  const inputs = [...(lowered ? [inputOfModule(lowered)] : []), ...units.map(clangInputOf)];
  const { module, entryPoints } = entryModule(fn);
  const entries = Array.from(entryPoints.values(), ({ name }) => name);
  if (entries.length === 0) fail(location, `@${symbolName(fn)} cannot be called from outside`);

  return host.files.inTemporaryFolder(async (folder) => {
    const objects: string[] = [];
    const compile = (flags: readonly string[], text: string, directory?: string): Promise<string> => {
      const object = host.files.join(folder, `${objects.length}.o`);
      objects.push(object);
      return compileWith(folder, [...OBJECT_FLAGS, ...flags, "-o", object], text, location, directory);
    };
    const recordPath = host.files.join(folder, "remarks.yaml");
    let record = "";
    for (const { text, flags, reading, directory } of inputs) {
      await compile([...flagsFor(flags), ...recordFlags(recordPath), ...reading], text, directory);
      record += host.files.textAt(recordPath) ?? "";
    }
    // The user's function may have the name of one in the C library, and must be called all the same.
    await compile(["-O2", ...SHARED_FLAGS, "-fno-builtin", "-x", "ir", "-"], printForClang(module));
    await compile(["-O0", "-x", "c", "-"], shimSource(sites.length - 1));

    const path = host.files.join(folder, "baseline.so");
    const libraries = units.some(({ language }) => language === "cpp") ? ["--driver-mode=g++"] : [];
    const aliased = inputs.flatMap((input) => input.aliased);
    const forLinker = (await linkerFlags(folder, entries, aliased)).flatMap((flag) => ["-Xlinker", flag]);
    await compileWith(folder, [...objects, "-o", path, ...linking, ...libraries, ...forLinker], "", location);
    const notes = [...inputs.flatMap((input) => input.notes), ...(await macroNotes(units, location))];
    const machine = loadMachine(await loadRuntime(location), path, { source: module, sites }, options);
    return {
      program: programOn(module, entryPoints, machine),
      verdict: clangVerdict(record, functions),
      flags: [...new Set(inputs.flatMap((input) => flagsFor(input.flags)))],
      notes: [...new Set(notes)],
    };
  });
}
