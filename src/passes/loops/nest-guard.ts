/** Replaces a nest with other code behind its one alias check, and tells the verdicts what is checked. */

import { describeArray, listed } from "../../analysis/naming.js";
import type { NestAnalysis } from "../../analysis/nest.js";
import { constantInteger, forParts } from "../../dialects/accessors.js";
import { CoreBuilder } from "../../dialects/core-builder.js";
import { loopVersion, sourceLoopId } from "../../dialects/loop-attributes.js";
import { arrayPairsOf, emitNestCheck } from "../../edits/nest-check.js";
import { version } from "../../edits/rebuild.js";
import { groupBy } from "../../ir/lists.js";
import type { Operation, Value } from "../../ir/operation.js";
import { enclosing } from "../../ir/symbols.js";
import { i1 } from "../../ir/types.js";
import type { Target } from "../../targets/target.js";
import { hasTransformHints } from "../hints/fates.js";
import type { Guard, PairSummary, Remarks } from "../remarks.js";
import { summarizeAccess } from "../vectorize/verdicts.js";

/** A further condition, and its wording. */
export interface Condition {
  readonly clause: string;
  emit(builder: CoreBuilder): Value;
}

/** Whether a transform of nests may take the loop up: its author has asked for nothing, and it is in no fallback. */
export function isOpenToNestTransforms(loop: Operation | undefined): loop is Operation {
  if (loop?.name !== "scf.for" || loop.isErased || hasTransformHints(loop) || loopVersion(loop)) return false;
  return !enclosing(loop, (outer) => loopVersion(outer) !== undefined);
}

/** The tables of processors give only the first cache. The second is seldom larger than this. */
export const secondCacheBytes = ({ cpu }: Target): number => 32 * cpu.firstCacheBytes;

export const countsByOne = (loop: Operation): boolean => constantInteger(forParts(loop).step) === 1n;

/** Whether a loop around the op must keep its body: it has a hint, or it is one over tiles, whose work already fits a cache. */
export function isInTunedLoop(op: Operation): boolean {
  const isTuned = (loop: Operation): boolean => hasTransformHints(loop) || sourceLoopId(loop) === undefined;
  return enclosing(op, (outer) => outer.has("loop") && isTuned(outer)) !== undefined;
}

function guardOf(analysis: NestAnalysis, further: readonly Condition[]): Guard {
  const arrays = arrayPairsOf(analysis).map((pair) => pair.map(([{ access }]) => describeArray(access.op)));
  const apart = Array.from(
    groupBy(arrays, ([stored]) => stored),
    ([stored, pairs]) => {
      const others = pairs.map(([, other]) => other);
      return `${stored} does not overlap ${listed(others, "or")}`;
    },
  );
  const checked = analysis.unproved.map((pair): PairSummary => {
    const inOrder = analysis.accesses.filter((access) => pair.some((footprint) => footprint.access === access));
    const [first, second] = inOrder.map(summarizeAccess);
    return { first, second, status: "checked", reason: "their ranges are checked once, in front of the whole nest" };
  });
  const kept = analysis.dependences
    .filter(({ first, second }) => first !== second)
    .map((pair): PairSummary => {
      const [first, second] = [pair.first, pair.second].map(summarizeAccess);
      return { first, second, status: "safe", reason: "wherever they meet, the new nest keeps their order" };
    });
  const pairs = [...checked, ...kept];
  const rows = analysis.rowPremises.length > 0 ? ["the rows that it stores to do not overlap"] : [];
  return { conditions: [...apart, ...rows, ...further.map(({ clause }) => clause)], aliasChecks: arrays.length, pairs };
}

/** Ends a remark on a variant: `clauses` say where it pays, and the rest is what the nest's check confirms. */
export function whenVariantRuns(analysis: NestAnalysis, clauses: readonly string[]): string {
  return `; it does so only when ${[...clauses, ...guardOf(analysis, []).conditions].join(", and ")}`;
}

type Build = (builder: CoreBuilder) => readonly Value[];

/** Where a condition fails, the nest runs as it was. `build` gives the values that stand for its results. */
export function replaceNest(
  analysis: NestAnalysis,
  further: readonly Condition[],
  remarks: Remarks,
  build: Build,
): void {
  const { nest } = analysis;
  const before = CoreBuilder.before(nest);
  const conditions = [...emitNestCheck(before, analysis), ...further.map((condition) => condition.emit(before))];
  if (conditions.length > 0) remarks.recordGuard(nest, guardOf(analysis, further));
  version(nest, before.all(conditions), build);
}

/**
 * Runs other code in place of the ops where that pays and the nest's check passes. Elsewhere the ops run, and they are no
 * fallback: later passes treat them as if nothing had happened. They move down to the last of them.
 */
export function addVariant(
  ops: readonly Operation[],
  analysis: NestAnalysis,
  emitPays: Condition["emit"],
  build: Build,
): void {
  const builder = CoreBuilder.after(ops[ops.length - 1]);
  const pays = emitPays(builder);
  const check: Build = (inside) => [inside.all(emitNestCheck(inside, analysis)) ?? pays];
  const isTaken = builder.ifThen(pays, check, (otherwise) => [otherwise.constant(0, i1)]).result;
  const results = ops.flatMap((op) => op.results);
  const branch = builder.ifThen(isTaken, build, (otherwise) => ops.flatMap((op) => otherwise.insert(op).results));
  for (const [at, result] of results.entries())
    result.replaceUses(branch.results[at], ({ op }) => !branch.contains(op));
}
