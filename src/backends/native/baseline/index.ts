/**
 * What clang or gcc makes of the user's code.
 *
 *   each cell of C, C++ or LLVM IR, as written  ──  -O3 -S  ──  assembly and remarks
 *   MLIR or Rust, lowered to LLVM IR            ──  -O3 -S  ──  the same, from clang only
 */

import { isExternallyVisible } from "../../../dialects/llvm/functions.js";
import { isDefinition, renameSymbols } from "../../../dialects/llvm/linking.js";
import type { Compiler } from "../../../host/host.js";
import { host } from "../../../host/index.js";
import { type Location, type Position, positionOf } from "../../../ir/location.js";
import type { Operation } from "../../../ir/operation.js";
import { symbolName, symbolTable } from "../../../ir/symbols.js";
import { readingFlags } from "../../../syntax/c/flags.js";
import { compileWith, printForClang, SECTION_FLAGS, SHARED_FLAGS } from "../compiler.js";
import { connectToRuntime } from "../hosting.js";
import { protectOwnNames } from "../own-names.js";
import type { Place } from "../places.js";
import { clangRecordFlags, readClangRecord } from "./clang-record.js";
import { GCC_RECORD_SUFFIX, gccRecordFlags, readGccRecord } from "./gcc-record.js";
import type { Assembly, AssemblyFile } from "./link.js";
import { isVersionOf, type LoopRemark, type OptimizationRecord } from "./remarks.js";
import { type ClangInput, clangInputOf, type SourceUnit } from "./units.js";

export type { SourceUnit };

export interface BaselineSource {
  /** The function to call, with the signature that it has in LLVM IR. */
  readonly fn: Operation;
  /** The names of the functions that the call needs, its own first. */
  readonly functions: readonly string[];
  /** The latest first, since of two weak symbols the linker takes the first. */
  readonly units: readonly SourceUnit[];
  /** What has no text that clang reads, as core ops in CFG form. It is changed. */
  readonly lowered?: { readonly module: Operation; readonly places: readonly Place[] };
}

export interface Baseline extends Assembly {
  readonly verdict: string;
  /** Those about the functions that the call needs, with their places in the user's text. */
  readonly remarks: readonly LoopRemark[];
  readonly notes: readonly string[];
}

/** A language's own choice about fusing replaces ours. Of two `-march`, the later counts. */
function flagsFor(ofLanguage: readonly string[]): string[] {
  const shared = SHARED_FLAGS.filter((flag) => ofLanguage.length === 0 || !flag.startsWith("-ffp-contract"));
  return ["-O3", ...shared, ...ofLanguage];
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

function inputOfModule({ module, places }: NonNullable<BaselineSource["lowered"]>): ClangInput {
  const locate: ClangInput["locate"] = ({ line }) => places[line - 1]?.location;
  return { text: printForClang(module), flags: [], reading: ["-x", "ir", "-"], locate, aliased: [], notes: [] };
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

async function macroNotes(units: readonly SourceUnit[], { name }: Compiler, location: Location): Promise<string[]> {
  const notes: string[] = [];
  for (const unit of units.filter(({ language }) => language === "c")) {
    if (await dependsOnMachineMacros(unit, location))
      notes.push(
        `With this machine's macros and features, ${name} reads other code in ${unit.source.name} than Lanebook did.`,
      );
  }
  return notes;
}

export interface Translation extends AssemblyFile, OptimizationRecord {}

/** `flags` are all that decide the code. */
export function translate(
  { text, reading, directory, locate }: ClangInput,
  compiler: Compiler,
  flags: readonly string[],
  location: Location,
): Promise<Translation> {
  const isGcc = compiler.family === "gcc";
  return host.files.inTemporaryFolder(async (folder) => {
    const [output, base] = ["unit.s", "record"].map((name) => host.files.join(folder, name));
    const recording = isGcc ? gccRecordFlags(base) : clangRecordFlags(base);
    const args = ["-S", "-w", "-g1", ...SECTION_FLAGS, ...flags, ...recording, ...reading, "-o", output];
    await compileWith(folder, args, text, location, { directory, compiler });
    const record = isGcc
      ? await readGccRecord(await host.files.read(base + GCC_RECORD_SUFFIX))
      : readClangRecord(host.files.textAt(base) ?? "");
    const placed = (position?: Position): Position | undefined => {
      const place = position && locate(position);
      return place && positionOf(place);
    };
    const remarks = record.remarks.map((remark) => ({
      ...remark,
      position: placed(remark.position),
      origin: placed(remark.origin),
    }));
    return { ...record, remarks, text: host.files.textAt(output) ?? "", locate };
  });
}

/** `ownFlags` come last, and so may choose another level than `-O3`. */
export async function compileBaseline(
  { fn, functions, units, lowered }: BaselineSource,
  compiler: Compiler,
  ownFlags: readonly string[] = [],
): Promise<Baseline> {
  const { location } = fn;
  const sites = lowered ? connect(lowered.module) : [];
  const inputs = [...(lowered ? [inputOfModule(lowered)] : []), ...units.map(clangInputOf)];
  const flagsOf = (input: ClangInput): string[] => [...flagsFor(input.flags), ...ownFlags];
  const files = await Promise.all(inputs.map((input) => translate(input, compiler, flagsOf(input), location)));
  const notes = [...inputs.flatMap((input) => input.notes), ...(await macroNotes(units, compiler, location))];
  const silence = `no remark from ${compiler.family === "gcc" ? "gcc" : "LLVM"}'s loop vectorizer`;
  const summaries = files.map((file) => file.summary(functions)).filter(Boolean);
  return {
    fn,
    files,
    compiler,
    sites,
    flags: [...new Set(inputs.flatMap(flagsOf))],
    aliased: inputs.flatMap((input) => input.aliased),
    libraries: units.some(({ language }) => language === "cpp") ? ["--driver-mode=g++"] : [],
    verdict: summaries.join("; ") || silence,
    remarks: files
      .flatMap((file) => file.remarks)
      .filter((remark) => functions.some((name) => isVersionOf(remark.fn, name))),
    notes: [...new Set(notes)],
  };
}
