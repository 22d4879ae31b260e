/**
 * What a loop carries. A structured loop has these attributes itself; a loop in a CFG has them on the terminator of
 * each latch. A pass that rebuilds a loop moves them with `copyLoopAttributes`.
 */

import { type Hint, integerAttr, integersAttr, stringAttr } from "../ir/attributes.js";
import type { AttributeName, HintName } from "../ir/names.js";
import type { Operation } from "../ir/operation.js";

const HINTS = "loop_annotation";
const SOURCE_LOOP = "lanebook.loop";
const VERSION = "lanebook.version";
const ITERATIONS = "lanebook.iterations";
const FIRST_ITERATION = "lanebook.first";
const PARALLEL_GROUPS = "lanebook.parallel_groups";
const ACCESS_GROUPS = "lanebook.groups";

/** On a loop: it honours ivdep scopes, and its float reductions may be reordered. */
export const SIMD = "lanebook.simd";
/** An ivdep scope as the user spells it, until `resolve-scopes` turns it into access groups. */
export const IVDEP = "lanebook.ivdep";
/** On a loop: its promise is OpenMP's, which allows a dependence from one statement to a later one. */
export const LOCKSTEP = "lanebook.lockstep";
/** On a loop within a vectorized one: no two of its iterations touch a byte that is stored, and each loads before it stores. */
export const ITERATIONS_APART = "lanebook.apart";
/**
 * On a stand-in for an inner loop, and on the branches that were made for it: once its first carried value is false,
 * its iterations do nothing.
 */
export const UNTIL_IDLE = "lanebook.until_idle";
/** On a vector loop whose trips stand for `vscale` times the iterations that it says. */
export const SCALABLE = "lanebook.scalable";
/** On a module: the `vscale` at which it runs here. */
export const VSCALE = "lanebook.vscale";
/** The trip count of a stand-in for a loop that only its data ends. */
export const UNBOUNDED_TRIPS = 2n ** 62n;
/** Starts the name of a hint that a pragma asked for and clang left out. */
export const DROPPED_HINT = "lanebook.dropped.";

export const loopAttributeNames: readonly AttributeName[] = [
  HINTS,
  SOURCE_LOOP,
  VERSION,
  ITERATIONS,
  FIRST_ITERATION,
  PARALLEL_GROUPS,
  SIMD,
  IVDEP,
  LOCKSTEP,
  ITERATIONS_APART,
];

export function copyLoopAttributes(from: Operation, to: Operation): void {
  for (const name of loopAttributeNames) {
    const attribute = from.attributes.get(name);
    if (attribute) to.attributes.set(name, attribute);
  }
}

export function loopHints(loop: Operation): readonly Hint[] {
  return loop.attribute(HINTS, "loopAnnotation")?.hints ?? [];
}

export function findHint(loop: Operation, name: HintName): Hint | undefined {
  return loopHints(loop).find((hint) => hint.name === name);
}

export function setLoopHints(loop: Operation, hints: readonly Hint[]): void {
  if (hints.length > 0) loop.attributes.set(HINTS, { kind: "loopAnnotation", hints });
  else loop.attributes.delete(HINTS);
}

/** The number of the source loop that this loop is, or was made from. A loop that a lowering made up has none. */
export function sourceLoopId(loop: Operation): number | undefined {
  return loop.integer(SOURCE_LOOP);
}

export function setSourceLoopId(loop: Operation, id: number): void {
  loop.attributes.set(SOURCE_LOOP, integerAttr(id));
}

/** `fallback` runs when a runtime check fails; `epilogue` is a narrower vector loop in front of the remainder. */
export type LoopVersion = "vector" | "epilogue" | "remainder" | "fallback";

export function loopVersion(loop: Operation): LoopVersion | undefined {
  return loop.text(VERSION) as LoopVersion | undefined;
}

export function setLoopVersion(loop: Operation, version: LoopVersion): void {
  loop.attributes.set(VERSION, stringAttr(version));
}

/** SVE with 256 bits, and RISC-V with 128. */
export const DEFAULT_VSCALE = 2;

export function vscaleOf(op: Operation): number {
  return op.integer(VSCALE) ?? (op.parentOp ? vscaleOf(op.parentOp) : DEFAULT_VSCALE);
}

/** How many iterations of the source loop one trip stands for. */
export function iterationsPerTrip(loop: Operation): number {
  return (loop.integer(ITERATIONS) ?? 1) * (loop.attributes.has(SCALABLE) ? vscaleOf(loop) : 1);
}

export function multiplyIterationsPerTrip(loop: Operation, factor: number): void {
  loop.attributes.set(ITERATIONS, integerAttr(factor * (loop.integer(ITERATIONS) ?? 1)));
}

/** The iteration of the source loop that this loop begins with, where the ones before it were peeled. */
export function firstIteration(loop: Operation): number {
  return loop.integer(FIRST_ITERATION) ?? 0;
}

export function setFirstIteration(loop: Operation, iteration: number): void {
  loop.attributes.set(FIRST_ITERATION, integerAttr(iteration));
}

function setGroups(op: Operation, name: AttributeName, groups: readonly number[]): void {
  if (groups.length > 0) op.attributes.set(name, integersAttr([...new Set(groups)]));
  else op.attributes.delete(name);
}

/** The access groups that the loop lists, as in `llvm.loop.parallel_accesses`. */
export function parallelGroups(loop: Operation): number[] {
  return loop.numbers(PARALLEL_GROUPS);
}

export function setParallelGroups(loop: Operation, groups: readonly number[]): void {
  setGroups(loop, PARALLEL_GROUPS, groups);
}

/** The groups of a load, store or call, as in `!llvm.access.group`. */
export function accessGroups(access: Operation): number[] {
  return access.numbers(ACCESS_GROUPS);
}

export function setAccessGroups(access: Operation, groups: readonly number[]): void {
  setGroups(access, ACCESS_GROUPS, groups);
}

/** Whether the loop's promise of no carried dependence covers this access. */
export function isScoped(access: Operation, loop: Operation): boolean {
  const listed = parallelGroups(loop);
  return accessGroups(access).some((group) => listed.includes(group));
}

/** Neither a vector loop nor what is left over from one. */
export const runsInFull = (loop: Operation): boolean => (loopVersion(loop) ?? "fallback") === "fallback";
