/** All that it takes to repeat a measurement: what the rows share, and what each has of its own. */

import type { RunRecord, Setup, Timing } from "../../renderers/payloads/measurements.js";
import { passOptions, resolvePasses } from "../../src/api/optimize.js";
import { host } from "../../src/host/index.js";
import { arraysIn, byteLength, isArrayValue } from "../../src/runtime/arrays.js";
import type { HostValue } from "../../src/runtime/program.js";
import { printMlir } from "../../src/syntax/mlir/index.js";
import type { Target } from "../../src/targets/target.js";
import { Digest } from "../digest.js";
import { fragmentText } from "../language/state.js";
import { version } from "../package.js";
import type { Inputs } from "../workspace/subject.js";
import { elementsOf } from "./agreement.js";
import { spellArrayType } from "./spell.js";
import { describeTimer } from "./timing.js";
import type { Entry, TimedEntry, Variant } from "./trial.js";

const IR_HASH_DIGITS = 16;
/** A loop over pixels or words takes several elements at a time, but hardly more than this. */
const MOST_ELEMENTS_PER_ITERATION = 16;
/** They choose the compiler, its flags or its headers, V8's flags, or the C library and its code paths. */
// biome-ignore format: a list of words
const VARIABLES = [
  "LANEBOOK_CLANG", "CCC_OVERRIDE_OPTIONS", "CPATH", "C_INCLUDE_PATH", "SDKROOT", "NODE_OPTIONS", "GLIBC_TUNABLES",
  "LD_PRELOAD", "LD_LIBRARY_PATH",
];

/** Of the arrays that the function uses: the length of the longest, and their bytes, with overlaps counted once. */
function workOf({ outcome }: Entry, uses?: readonly boolean[]): { elements: number; bytes: number } {
  const arrays = arraysIn(outcome.args.filter((_, position) => uses?.[position] ?? true));
  const ends = new Map<ArrayBuffer, number>();
  let bytes = 0;
  for (const array of arrays.toSorted((a, b) => a.byteOffset - b.byteOffset)) {
    const start = Math.max(array.byteOffset, ends.get(array.buffer) ?? 0);
    const end = Math.max(start, array.byteOffset + byteLength(array));
    ends.set(array.buffer, end);
    bytes += end - start;
  }
  return { elements: elementsOf(arrays), bytes };
}

function spellArgument(value: HostValue): string {
  if (typeof value !== "object") return String(value);
  return isArrayValue(value) ? spellArrayType(value) : `[${value.join(", ")}]`;
}

function recipesOf({ variant, outcome, overrides }: Entry): Setup["bindings"] {
  const used = variant.call.bindings.filter(({ name }) => outcome.scope.values.has(name));
  const recipes = used.map(({ name, recipe }) => [name, fragmentText(recipe).trim()]);
  return Object.fromEntries([...recipes, ...overrides.map(([name, value]) => [name, String(value)])]);
}

function targetOf({ tuning, call }: Compiled): Target | undefined {
  return tuning && passOptions(tuning, call.subject.module).target;
}

/** What a set of options has changed, which the record of the whole table does not say. */
function ownSettingsOf({ call, tuning }: Compiled, first: Compiled): Pick<Setup, "pipeline" | "sourceFlags"> {
  const { flags } = call.subject.unit.source;
  const hasOwnPipeline = tuning && String(tuning.passes) !== String(first.tuning?.passes);
  return {
    pipeline: hasOwnPipeline ? resolvePasses(tuning.passes).map(({ name }) => name) : undefined,
    sourceFlags: flags?.length ? [...flags] : undefined,
  };
}

function setupOf(entry: Entry, all: readonly Entry[]): Setup {
  const { variant, outcome, baseline, reach, difference } = entry;
  const { call, tuning, flags } = variant;
  // Rows of one call must count the same work, or their times for each element would not compare.
  const uses = all.find((other) => other.variant.call === call && other.variant.uses)?.variant.uses;
  return {
    call: call.text,
    arguments: outcome.args.map(spellArgument),
    bindings: recipesOf(entry),
    ...workOf(entry, uses),
    baseline: baseline?.variant.name,
    target: targetOf(variant)?.name,
    vf: tuning?.vf,
    uf: tuning?.uf,
    aliasChecks: tuning && (tuning.aliasChecks ?? "difference"),
    flags: flags && [...flags],
    ...ownSettingsOf(variant, all[0].variant),
    vectorShare: reach?.share,
    warnings: [
      ...variant.warnings,
      ...(reach?.warnings ?? []),
      ...(difference ? [`it does not do what ${baseline?.variant.name} does: ${difference}`] : []),
    ],
  };
}

type Compiled = Pick<Variant, "call" | "tuning" | "flags" | "compiler">;

/** `inputs` are those that the calls were given. */
export async function recordOf(variants: readonly Compiled[], inputs: readonly Inputs[]): Promise<RunRecord> {
  const compilers = variants.flatMap(({ compiler }) => (compiler && compiler.name !== "clang" ? compiler.version : []));
  const tunings = variants.flatMap(({ tuning }) => tuning ?? []);
  const hash = new Digest();
  for (const call of new Set(variants.map((variant) => variant.call))) hash.add(printMlir(call.subject.module));
  const members = await Promise.all(
    [...new Set(variants.map(({ call }) => call.subject))].map((each) => each.members()),
  );
  // clang's reading of C decides the wasm code too.
  const usesClang =
    variants.some(({ flags }) => flags) ||
    members.flat().some(({ unit }) => unit.language === "c" || unit.language === "cpp");
  const clangPath = usesClang ? host.clangPath() : undefined;
  const isSet = (name: string): boolean => Boolean(host.variable(name));
  return {
    cpu: host.processor().model.trim() || host.processor().architecture,
    ...host.engine,
    node: host.engine.node ?? "",
    timer: describeTimer(),
    lanebook: version,
    clang: clangPath && (await (await import("../../src/backends/native/index.js")).clangVersion()),
    clangPath,
    target: [...new Set(variants.flatMap((variant) => targetOf(variant)?.name ?? []))].join(", "),
    costs: [...new Set(variants.flatMap((variant) => targetOf(variant)?.cpu.origin ?? []))].join("; ") || undefined,
    pipeline: resolvePasses(tunings.at(0)?.passes).map(({ name }) => name),
    seeds: Object.fromEntries(inputs.flatMap(({ scope }) => [...scope.seeds])),
    irHash: hash.hex().slice(0, IR_HASH_DIGITS),
    environment: Object.fromEntries(VARIABLES.filter(isSet).map((name) => [name, host.variable(name) ?? ""])),
    caches: [...host.caches()],
    compilers: compilers.length > 0 ? [...new Set(compilers)] : undefined,
  };
}

function notesOf(entries: readonly Entry[]): string[] {
  const notes = new Set(entries.flatMap(({ variant }) => variant.notes));
  const isPartial = (entry: Entry): boolean =>
    entry.reach !== undefined &&
    workOf(entry, entry.variant.uses).elements > MOST_ELEMENTS_PER_ITERATION * entry.reach.iterations;
  if (entries.some(isPartial))
    notes.add("Rates count whole arrays, but the loops do far fewer iterations than those have elements.");
  const error = Math.max(...entries.map((entry) => entry.error));
  const isOurs = entries.every(
    (entry) => entry.error === 0 || (entry.variant.tuning && entry.baseline?.variant.tuning),
  );
  const what = isOurs ? "Reordered floats" : "With another order or math library, floats";
  if (error > 0) notes.add(`${what} differ from the baseline's by up to ${error.toExponential(1)}, relatively.`);
  return [...notes];
}

/** The parts that the payloads of `%bench` and `%sweep` share. */
export async function describeEntries(
  entries: readonly TimedEntry[],
  notes: readonly string[],
): Promise<{ timings: Timing[]; setups: Setup[]; record: RunRecord; notes: string[] }> {
  return {
    timings: entries.map(({ timing }) => timing),
    setups: entries.map((entry) => setupOf(entry, entries)),
    record: await recordOf(
      entries.map(({ variant }) => variant),
      entries.map(({ outcome }) => outcome),
    ),
    notes: [...notes, ...notesOf(entries)],
  };
}
